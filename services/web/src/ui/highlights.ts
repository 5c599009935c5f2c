interface Range {
  start: number;
  end: number;
}

interface Piece {
  start: number;
  text: string;
  isMatch: boolean;
}

/**
 * Cuts a text at its matches, which count code points. Past `most` of those, it keeps a window that has the
 * first match near its start.
 */
export function piecesOf(text: string, matches: Range[], most = Infinity): Piece[] {
  if (matches.length === 0 && text.length <= most) return [{ start: 0, text, isMatch: false }];
  const points = [...text];
  const first = matches[0] ?? { start: 0, end: 0 };
  const isInReach = points.length <= most || first.end <= most / 2;
  const from = isInReach ? 0 : Math.max(0, first.start - Math.floor(most / 6));
  const to = Math.min(points.length, from + most);

  const pieces: Piece[] = from > 0 ? [{ start: -1, text: "…", isMatch: false }] : [];
  let at = from;
  const take = (end: number, isMatch: boolean): void => {
    const stop = Math.min(end, to);
    if (stop > at) pieces.push({ start: at, text: points.slice(at, stop).join(""), isMatch });
    at = Math.max(at, stop);
  };
  for (const { start, end } of matches) {
    take(start, false);
    take(end, true);
  }
  take(to, false);
  return to < points.length ? [...pieces, { start: to, text: "…", isMatch: false }] : pieces;
}
