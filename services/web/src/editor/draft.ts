// A card while it is edited. It holds every type's answer at once, so changing the type loses nothing.

import type { Schemas } from "../api/client";
import { type Blank, placeBlanks } from "../cards/blanks";
import type { Content } from "../cards/Face";
import { blankNodesIn, isBlank, leaf, mapEnds, type Node, paragraph, stringIn, textOf } from "../cards/nodes";
import { randomId } from "../random";

export type Option = Schemas["ChoiceOption"];

export interface Draft {
  type: Schemas["CardType"];
  deckId: string;
  prompt: Node[];
  detail: Node[];
  answer: string;
  booleanAnswer: boolean;
  options: Option[];
  /** What is known of the blanks. Only those with a node in the prompt count. */
  blanks: Blank[];
  /** The ids of the blank nodes that came in a card of another type, where they are left alone. */
  idleBlanks: unknown[];
  /** The rest of `data`: the hint and so on, and whatever a plugin added. */
  remarks: Pick<Schemas["QaData"], "hint" | "explanation" | "referenceNotes">;
  tags: string[];
  difficulty: Schemas["Difficulty"];
  references: Schemas["Reference"][];
}

export type Start = Partial<Schemas["Card"] | Schemas["NewCard"]>;

export const newOption = (): Option => ({ id: randomId(), label: "", isCorrect: false });

const nodesOf = (text: Schemas["RichText"] | null | undefined): Node[] =>
  typeof text === "string" ? [paragraph(leaf(text))] : (text ?? []);

export function draftOf(card: Start): Draft {
  const { type = "qa" } = card;
  const data: NonNullable<Content["data"]> = { ...card.data };
  // A field of another type's is just one more that a plugin added, and may be anything.
  const take = <K extends keyof typeof data>(name: K, isOwn: boolean): (typeof data)[K] | undefined => {
    const value = isOwn ? data[name] : undefined;
    if (isOwn) delete data[name];
    return value;
  };
  const blanks = take("blanks", type === "cloze") ?? [];
  return {
    type,
    deckId: card.deckId ?? "",
    prompt: placeBlanks(nodesOf(card.prompt), blanks),
    detail: nodesOf(card.detail),
    answer: take("answer", type === "qa") ?? "",
    booleanAnswer: take("booleanAnswer", type === "boolean") ?? true,
    options: take("options", type.endsWith("choice")) ?? [{ ...newOption(), isCorrect: true }, newOption()],
    blanks,
    idleBlanks: type === "cloze" ? [] : blankNodesIn(nodesOf(card.prompt)).map((node) => node.blankId),
    remarks: data,
    tags: card.tags ?? [],
    difficulty: card.difficulty ?? "standard",
    references: (card.references ?? []) as Schemas["Reference"][],
  };
}

export function blankAt(draft: Draft, node: Node): Blank {
  return (
    draft.blanks.find(({ id }) => id === node.blankId) ?? {
      id: stringIn(node.blankId),
      answer: stringIn(node.answer),
    }
  );
}

export function blanksOf(draft: Draft): Blank[] {
  const byId = new Map(blankNodesIn(draft.prompt).map((node) => [node.blankId, blankAt(draft, node)]));
  return [...byId.values()];
}

/** The card as it would be saved. */
export function contentOf(draft: Draft): Content {
  const { type, answer, booleanAnswer, options } = draft;
  const blanks = blanksOf(draft).map((blank) => ({
    ...blank,
    alternativeAnswers: blank.alternativeAnswers?.map((it) => it.trim()).filter(Boolean),
  }));
  const own = {
    qa: { answer },
    boolean: { booleanAnswer },
    cloze: { blanks },
    "single-choice": { options },
    "multiple-choice": { options },
  };
  const prompt = mapEnds(draft.prompt, (end) => {
    if (!isBlank(end) || (type !== "cloze" && draft.idleBlanks.includes(end.blankId))) return [end];
    const { answer } = blankAt(draft, end);
    return [type !== "cloze" ? leaf(answer) : "answer" in end ? { ...end, answer } : end];
  });
  const hasDetail =
    textOf(draft.detail).trim() ||
    draft.detail.some((node) => node.type !== "paragraph" || node.children?.some((it) => it.children));
  return { type, prompt, detail: hasDetail ? draft.detail : null, data: { ...draft.remarks, ...own[type] } };
}

export function cardOf(draft: Draft): Schemas["NewCard"] {
  const { deckId, tags, difficulty, references } = draft;
  return { ...contentOf(draft), deckId, tags, difficulty, references } as Schemas["NewCard"];
}

/** Only what differs, so that the rest stays exactly as its plugin sent it. */
export function changesOf(draft: Draft, opened: Draft): Schemas["CardChange"] {
  const [before, after] = [opened, draft].map((it) => cardOf(it) as Record<string, unknown>) as [
    Record<string, unknown>,
    object,
  ];
  const isNew = (name: string, value: unknown): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name]);
  const changes = Object.fromEntries(Object.entries(after).filter(([name, value]) => isNew(name, value)));
  // Without `data`, a new prompt would supply the blanks afresh.
  return "prompt" in changes ? { ...changes, data: contentOf(draft).data as never } : changes;
}
