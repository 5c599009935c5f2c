import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  count: (count: number) => [plural(count, "card"), `${number(count)} 张闪卡`],
  due: (count: number) => [`${number(count)} due`, `${number(count)} 张到期`],
  new: (count: number) => [`${number(count)} new`, `${number(count)} 张新卡`],
  review: ["Review", "复习"],
  reviewAll: (count: number) => [`Review ${number(count)}`, `复习 ${number(count)} 张`],
  decks: ["Decks", "卡组"],
  newDeck: ["New deck", "新建卡组"],
  newCard: ["New card", "新建闪卡"],
  exportDeck: ["Export to Anki", "导出到 Anki"],
  editDeck: ["Edit deck", "编辑卡组"],
  description: ["Description", "简介"],
  deleteDeck: ["Delete deck…", "删除卡组…"],
  deleteTitle: (name: string) => [`Delete “${name}”?`, `删除“${name}”？`],
  deleteText: (count: number) => [
    `The deck and its ${plural(count, "card")} are deleted for good, with every member’s reviews of them.`,
    `卡组和其中的 ${number(count)} 张闪卡，连同所有成员的复习记录，都将被永久删除。`,
  ],
  empty: ["Remember what you read", "记住你读过的"],
  emptyText: [
    "Turn an excerpt into a flashcard from the library, or write one yourself. Each comes back just before you would forget it.",
    "在摘录库里把摘录转为闪卡，或自己写一张。每张都会在你快要忘记时再次出现。",
  ],
  emptyDeck: ["This deck has no cards yet", "这个卡组还没有闪卡"],
  toLibrary: ["Go to the library", "前往摘录库"],
  search: ["Search this deck", "在卡组中搜索"],
  type: ["Type", "题型"],
  anyType: ["Any type", "所有题型"],
  suspended: ["Suspended cards", "已暂停的闪卡"],
  suspendedCount: (count: number) => [`${number(count)} suspended`, `${number(count)} 张已暂停`],
  noneSuspended: ["You have suspended no card", "没有暂停的闪卡"],

  settings: ["Study settings", "学习设置"],
  newPerDay: ["New cards a day, in each deck", "每个卡组每天的新卡数"],
  timeZone: ["A day starts at midnight in", "每天从哪个时区的零点开始"],
  inUtc: ["Your study days start at midnight UTC.", "每天的复习目前在 UTC 零点重置。"],
  switchTo: (zone: string) => [`Use ${zone}`, `改用 ${zone}`],

  chart: ["Reviews done and due", "已完成与待复习"],
  done: ["Done", "已完成"],
  coming: ["Due", "待复习"],
  today: ["Today", "今天"],
  summary: (done: number, due: number) => [
    `${number(done)} done in the past 30 days, and ${number(due)} due in the next 30`,
    `过去 30 天完成 ${number(done)} 次，未来 30 天有 ${number(due)} 张到期（不含新卡）`,
  ],
  day: (day: string, done: number, due: number) => [
    `${day}: ${number(done)} done, ${number(due)} due`,
    `${day}：完成 ${number(done)}，到期 ${number(due)}`,
  ],
});
