import { type ReactNode, useEffect, useRef } from "react";
import { useLocation } from "react-router";
import { store } from "../store";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { common } from "./words";

interface Question {
  title: string;
  text: string;
  /** What the button that agrees says. */
  yes: string;
  isHarmless?: boolean;
}

const asked = store<(Question & { answer(isYes: boolean): void }) | undefined>(undefined);

export function confirm(question: Question): Promise<boolean> {
  asked.get()?.answer(false);
  return new Promise((resolve) => {
    const answer = (isYes: boolean): void => {
      asked.set(undefined);
      resolve(isYes);
    };
    asked.set({ ...question, answer });
  });
}

export const confirmDiscarding = (): Promise<boolean> =>
  confirm({ title: common.leaveTitle, text: common.leaveBody, yes: common.leave });

export function Confirmation(): ReactNode {
  const question = asked.use();
  // A question is about the view that asked it.
  const { pathname } = useLocation();
  const askedOn = useRef(pathname);
  useEffect(() => {
    if (askedOn.current !== pathname) asked.get()?.answer(false);
    askedOn.current = pathname;
  }, [pathname]);
  if (!question) return null;
  return (
    <Dialog title={question.title} onClose={() => question.answer(false)}>
      <p>{question.text}</p>
      <footer className="cluster">
        <Button kind={question.isHarmless ? "primary" : "danger"} onClick={() => question.answer(true)}>
          {question.yes}
        </Button>
        <Button onClick={() => question.answer(false)}>{common.cancel}</Button>
      </footer>
    </Dialog>
  );
}
