import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  title: ["Make flashcards", "制作闪卡"],
  from: (plugin: string) => [`From a passage that ${plugin} sent`, `根据 ${plugin} 发来的文字`],
  finish: ["Finish", "完成"],
  cancel: ["Cancel the session", "取消制卡"],
  finished: (count: number) => [`${plural(count, "card")} saved`, `已保存 ${number(count)} 张闪卡`],
  completed: ["The session is finished. You can go back to the plugin.", "制卡已完成，可以回到插件了。"],
  cancelled: [
    "The session was cancelled. Any card that was saved stays.",
    "制卡已取消。已保存的闪卡不受影响。",
  ],
  toDecks: ["Go to flashcards", "前往闪卡"],
  write: ["Write a card", "写一张闪卡"],
  fromPassage: ["Start from the passage", "从原文开始"],
  draft: ["Draft with AI", "让 AI 起草"],
  draftMore: ["Draft more", "再起草一些"],
  drafting: [
    "Your model is writing cards. This can take a few minutes.",
    "模型正在起草闪卡，可能需要几分钟。",
  ],
  chooseModel: ["Choose a model", "选择模型"],
  drafts: ["Drafts", "草稿"],
  draftsText: [
    "A model can be wrong. Read each card, and keep those that you want.",
    "模型可能出错。请逐张阅读，留下你想要的。",
  ],
  unusable: (count: number) => [
    `The model also wrote ${plural(count, "card")} that could not be used.`,
    `模型另有 ${number(count)} 张写得不合格，已略去。`,
  ],
  keep: (index: number) => [`Keep draft ${index}`, `保留草稿 ${index}`],
  saveChosen: (count: number) => [`Save ${plural(count, "card")}`, `保存 ${number(count)} 张`],
});
