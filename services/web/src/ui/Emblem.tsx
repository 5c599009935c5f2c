import type { CSSProperties, ReactNode } from "react";

/** A name's first letter on a colour of its own, in place of an icon or a cover. */
export function Emblem({
  name,
  kind = "",
}: {
  name: string;
  kind?: "" | "large" | "small" | "book";
}): ReactNode {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
  const letter = /[\p{L}\p{N}]/u.exec(name.replace(/^(the |an? |https?:\/\/(www\.)?)/i, ""))?.[0] ?? "·";
  return (
    <span
      className={`emblem ${kind}`}
      style={{ "--hue": hue } as CSSProperties}
      data-letter={letter.toUpperCase()}
      aria-hidden
    />
  );
}
