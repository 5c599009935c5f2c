import { words } from "../language/words";

export const cardTypes = words({
  qa: ["Question and answer", "问答"],
  cloze: ["Fill in the blank", "填空"],
  "single-choice": ["Single choice", "单选"],
  "multiple-choice": ["Multiple choice", "多选"],
  boolean: ["True or false", "判断"],
});

export const difficulties = words({
  foundation: ["Foundation", "基础"],
  standard: ["Standard", "标准"],
  advanced: ["Advanced", "进阶"],
});

export const t = words({
  card: ["Flashcard", "闪卡"],
  true: ["True", "正确"],
  false: ["False", "错误"],
  blank: (number: number) => [`Blank ${number}`, `第 ${number} 空`],
  chooseAll: ["Choose all that apply.", "选出所有正确的选项。"],
  options: ["Options", "选项"],
  correct: ["Correct answer", "正确答案"],
  incorrect: ["Your answer, which is wrong", "你的答案，不正确"],
  hint: ["Hint", "提示"],
  references: ["References", "出处"],
  suspend: ["Suspend", "暂停"],
  resume: ["Resume", "恢复"],
  suspended: ["Suspended", "已暂停"],
  isNew: ["Not reviewed yet", "尚未复习"],
  due: (when: string) => [`Due ${when}`, `下次复习：${when}`],
  deleteTitle: ["Delete this card?", "删除这张闪卡？"],
  deleteText: [
    "It is deleted for good, with every member’s reviews of it.",
    "删除后无法恢复，所有成员对它的复习记录也会一并删除。",
  ],
});
