import type { Schemas } from "../api/client";

export function toReview(decks: Schemas["Deck"][]): number {
  return decks.reduce((sum, { counts }) => sum + (counts ? counts.due + counts.newToday : 0), 0);
}
