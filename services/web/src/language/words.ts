import { recall, remember } from "../preferences";

export type Language = "en" | "zh-CN";
export const LANGUAGES: Record<Language, string> = { en: "English", "zh-CN": "中文" };

const preferred = recall("language") ?? navigator.languages.find((tag) => /^(en|zh)\b/.test(tag));
export const language: Language = preferred?.startsWith("zh") ? "zh-CN" : "en";

/** Words are chosen as their files load, so the page loads again. */
export function switchLanguage(to: string): void {
  remember("language", to);
  location.reload();
}

type Pair = readonly [english: string, chinese: string];
type Message = Pair | ((...values: never[]) => Pair);
type Chosen<T> = {
  [K in keyof T]: T[K] extends (...values: infer V) => Pair ? (...values: V) => string : string;
};

/** Takes each message in English and Chinese, so that neither can be missing, and gives the reader's. */
export function words<T extends Record<string, Message>>(messages: T): Chosen<T> {
  const choose = (pair: Pair): string => pair[language === "en" ? 0 : 1];
  const chosen = Object.entries(messages).map(([name, message]) => [
    name,
    typeof message === "function" ? (...values: never[]) => choose(message(...values)) : choose(message),
  ]);
  return Object.fromEntries(chosen);
}

/** The language of a user's text, which decides its typeface and spacing. */
export function languageOf(text: string): string {
  const start = text.slice(0, 400);
  const count = (script: RegExp): number => start.match(script)?.length ?? 0;
  const [han, kana, hangul] = [
    count(/\p{sc=Han}/gu),
    count(/[\p{sc=Hira}\p{sc=Kana}]/gu),
    count(/\p{sc=Hang}/gu),
  ];
  if ((han + kana + hangul) * 4 <= count(/\p{sc=Latn}/gu)) return "en";
  return kana * 4 > han ? "ja" : hangul > han ? "ko" : "zh";
}
