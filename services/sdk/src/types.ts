import type { components } from "./generated/api.js";

export type Schemas = components["schemas"];
/** Any object is an anchor, even one whose type is an interface. */
export type Item = Omit<Schemas["Item"], "anchor"> & { anchor?: object | null };
export type StoredItem = Schemas["StoredItem"];
export type SyncResult = Schemas["SyncResult"];
export type Deck = Schemas["Deck"];
export type Card = Schemas["Card"];
export type NewCard = Schemas["NewCard"];
