import type { components } from "./generated/api.js";

export type Schemas = components["schemas"];
export type Item = Schemas["Item"];
export type StoredItem = Schemas["StoredItem"];
export type SyncResult = Schemas["SyncResult"];
export type Deck = Schemas["Deck"];
export type Card = Schemas["Card"];
export type NewCard = Schemas["NewCard"];
