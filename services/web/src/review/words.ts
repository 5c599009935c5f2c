import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  title: ["Review", "复习"],
  left: (count: number) => [`${number(count)} left`, `还剩 ${number(count)} 张`],
  progress: ["Progress", "进度"],
  showAnswer: ["Show the answer", "显示答案"],
  rate: ["How well did you remember?", "记得怎么样？"],
  right: ["Correct", "回答正确"],
  wrong: ["Not quite", "没答对"],
  undo: ["Undo the last review", "撤销上一次复习"],
  suspend: ["Suspend this card", "暂停这张闪卡"],
  suspended: ["Suspended. Resume it from Flashcards.", "已暂停，可在“闪卡”页恢复。"],
  open: ["Open this card", "打开这张闪卡"],
  finished: ["That is all for now", "暂时都复习完了"],
  finishedText: (count: number) => [
    `You did ${plural(count, "review")}. A card that you missed comes back in ten minutes.`,
    `你完成了 ${number(count)} 次复习。没记住的闪卡会在十分钟后再次出现。`,
  ],
  nothingDue: ["Cards come back here when they are due.", "闪卡到期后会回到这里。"],
  toDecks: ["Back to the decks", "返回卡组"],
});

export const ratings = words({
  again: ["Again", "重来"],
  hard: ["Hard", "困难"],
  good: ["Good", "良好"],
  easy: ["Easy", "简单"],
});
