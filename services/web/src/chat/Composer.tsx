import "./chat.css";
import { ArrowUp, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/client";
import { useAction } from "../ui/action";
import { Button } from "../ui/Button";
import { t } from "./words";

interface Props {
  send(text: string, mode: Schemas["MessageMode"]): Promise<unknown>;
  /** Given while a turn is under way. */
  stop?(): Promise<unknown>;
}

export function Composer({ send, stop }: Props): ReactNode {
  const [text, setText] = useState("");
  const [run, isBusy] = useAction({ refreshes: false });
  const [runStop] = useAction({ refreshes: false });
  const isEmpty = !text.trim();
  const submit = (mode: Schemas["MessageMode"]): void => {
    // What is typed while it is being sent stays.
    if (!isEmpty)
      run(() =>
        send(text, mode).then(() => setText((now) => (now.startsWith(text) ? now.slice(text.length) : now))),
      );
  };
  return (
    <div className="composer">
      <textarea
        aria-label={t.message}
        placeholder={stop ? t.placeholderWhileRunning : t.placeholder}
        rows={1}
        dir="auto"
        value={text}
        // biome-ignore lint/a11y/noAutofocus: writing is what the view is for
        autoFocus={matchMedia("(pointer: fine)").matches}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={(event) => {
          // Enter also picks a word in an input method, which Safari reports only by this code.
          if (
            event.key !== "Enter" ||
            event.shiftKey ||
            event.nativeEvent.isComposing ||
            event.keyCode === 229
          )
            return;
          event.preventDefault();
          submit("queue");
        }}
      />
      <div className="cluster">
        {stop && !isEmpty && <Button onClick={() => submit("steer")}>{t.steer}</Button>}
        {stop && !isEmpty && (
          <Button kind="primary" isBusy={isBusy} onClick={() => submit("queue")}>
            {t.queue}
          </Button>
        )}
        {stop ? (
          <Button icon={Square} label={t.stop} onClick={() => runStop(stop)} />
        ) : (
          <Button
            kind="primary"
            icon={ArrowUp}
            label={t.send}
            isBusy={isBusy}
            disabled={isEmpty}
            onClick={() => submit("queue")}
          />
        )}
      </div>
    </div>
  );
}
