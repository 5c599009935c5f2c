import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

interface Props extends Pick<ComponentProps<typeof Button>, "kind" | "icon"> {
  text: string;
  title?: string;
  children(close: () => void): ReactNode;
}

export function DialogButton({ text, title = text, children, ...look }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button {...look} onClick={() => setOpen(true)}>
        {text}
      </Button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}
