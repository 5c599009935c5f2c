import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { piecesOf } from "./highlights";

interface Props {
  text: string;
  field?: string;
  matches?: Schemas["Match"][];
  /** The most characters to show. */
  most?: number;
}

/** A field's text, with what a search matched in it marked. */
export function Marked({ text, field, matches = [], most }: Props): ReactNode {
  const own = matches.filter((match) => match.field === field);
  return piecesOf(text, own, most).map((piece) =>
    piece.isMatch ? <mark key={piece.start}>{piece.text}</mark> : piece.text,
  );
}
