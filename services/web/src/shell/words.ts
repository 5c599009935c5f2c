import { number } from "../language/format";
import { words } from "../language/words";

export const places = words({
  library: ["Library", "摘录库"],
  chat: ["Ask", "问答"],
  notes: ["Notes", "笔记"],
  cards: ["Flashcards", "闪卡"],
  history: ["History", "同步记录"],
  plugins: ["Plugins", "插件"],
  exchange: ["Import and export", "导入与导出"],
  settings: ["Settings", "设置"],
});

export const t = words({
  navigation: ["Main", "主导航"],
  skip: ["Skip to the content", "跳到正文"],
  search: ["Search", "搜索"],
  searchAll: ["Search excerpts, notes and cards", "搜索摘录、笔记和闪卡"],
  allMatches: (count: number) => [
    `See all ${number(count)} in the library`,
    `在摘录库中查看全部 ${number(count)} 条`,
  ],
  source: ["Source", "来源"],
  note: ["Note", "笔记"],
  card: ["Flashcard", "闪卡"],
  goTo: ["Go to", "前往"],
  toReview: (count: number) => [`${number(count)} to review`, `${number(count)} 张待复习`],
  newWorkspace: ["New workspace", "新建工作区"],
  create: ["Create", "创建"],
  signOut: ["Sign out", "退出登录"],
  signIn: ["Sign in", "登录"],
  signInAgain: ["Sign in again", "请重新登录"],
  stillHere: [
    "Your session has ended. What you were working on is still here.",
    "登录已失效。你正在编辑的内容都还在。",
  ],
  removed: [
    "You are no longer a member of this workspace, or it was deleted.",
    "你已不是这个工作区的成员，或它已被删除。",
  ],
  ownWorkspace: ["Go to my workspace", "前往我的工作区"],
  deck: ["Deck", "卡组"],
  noPage: ["There is no such page", "没有这个页面"],
  toLibrary: ["Go to the library", "前往摘录库"],
  proposal: (plugin: string) => [
    `${plugin} has a passage for you to make cards from.`,
    `${plugin} 发来一段文字，等你制作闪卡。`,
  ],
  open: ["Open", "打开"],
});
