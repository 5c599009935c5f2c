import { Copy } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "./Button";
import { toast } from "./Toast";
import { common } from "./words";

export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const shown = useRef<HTMLPreElement>(null);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      toast(common.copied);
    } catch {
      // Only a page on HTTPS has the clipboard.
      getSelection()?.selectAllChildren(shown.current as HTMLElement);
      toast(common.copyByHand);
    }
  }
  return (
    <figure className="copyable">
      <figcaption>{label}</figcaption>
      <div>
        <pre ref={shown}>{text}</pre>
        <Button kind="quiet" icon={Copy} label={common.copy} onClick={copy} />
      </div>
    </figure>
  );
}
