import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  count: (count: number) => [plural(count, "note"), `${number(count)} 条笔记`],
  search: ["Search your notes", "搜索笔记"],
  newNote: ["New note", "新建笔记"],
  newQuestion: ["New question", "新建问题"],
  editNote: ["Edit note", "编辑笔记"],
  editQuestion: ["Edit question", "编辑问题"],
  show: ["Show", "显示"],
  everything: ["Notes and questions", "笔记和问题"],
  onlyNotes: ["Notes", "笔记"],
  questions: ["Questions", "问题"],
  openQuestions: ["Open questions", "待解答的问题"],
  answeredQuestions: ["Answered questions", "已解答的问题"],
  open: ["Open question", "待解答"],
  answered: ["Answered", "已解答"],
  markAnswered: ["Mark answered", "标为已解答"],
  reopen: ["Reopen", "重新打开"],
  empty: ["Think in the margins", "在页边写下想法"],
  emptyText: [
    "Write a note or a question, or turn any excerpt into one from the library.",
    "写一条笔记或一个问题，也可以在摘录库里把任意摘录转过来。",
  ],
  toLibrary: ["Go to the library", "前往摘录库"],
  citing: (count: number) => [`cites ${number(count)}`, `引用 ${number(count)} 条`],
  cites: ["Cites", "引用"],
  title: ["Title", "标题"],
  text: ["Text", "正文"],
  markdown: ["Markdown works here.", "支持 Markdown。"],
  deleteTitle: ["Delete this note?", "删除这条笔记？"],
  deleteText: [
    "It is deleted for good. The excerpts that it cites stay.",
    "删除后无法恢复。它引用的摘录不受影响。",
  ],
});
