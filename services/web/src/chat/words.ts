import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  intro: [
    "Ask about what you have read. Answers cite your excerpts.",
    "就你读过的内容提问，回答会引用你的摘录。",
  ],
  noModel: ["Choose a model to ask", "先选择一个模型"],
  noModelText: [
    "Any OpenAI-compatible model that can call tools will do.",
    "任何兼容 OpenAI 且支持工具调用的模型都可以。",
  ],
  chooseModel: ["Choose a model", "选择模型"],
  tools: ["Tools", "工具"],
  earlier: ["Earlier conversations", "之前的对话"],
  answering: ["Answering…", "正在回答…"],
  message: ["Message", "消息"],
  placeholder: ["Ask your library", "向你的摘录库提问"],
  placeholderWhileRunning: ["Add a message", "补充一条消息"],
  send: ["Send", "发送"],
  queue: ["Send next", "排队发送"],
  steer: ["Steer now", "立即引导"],
  stop: ["Stop", "停止"],
  queued: ["Waits for the next turn", "等待下一轮"],
  steering: ["Joins at the next step", "将在下一步加入"],
  rename: ["Rename", "重命名"],
  deleteTitle: ["Delete this conversation?", "删除这个对话？"],
  deleteText: ["Notes and cards that were made in it stay.", "对话中创建的笔记和闪卡会保留。"],
  view: ["View", "视图"],
  chat: ["Chat", "对话"],
  trajectory: ["Trajectory", "轨迹"],
  showEarlier: ["Show earlier messages", "显示更早的消息"],
  arguments: ["Arguments", "参数"],
  result: ["Result", "结果"],
  details: ["Details", "详情"],
  asks: (owner: string) => [`Allow this call to ${owner}?`, `允许这次对 ${owner} 的调用吗？`],
  allow: ["Allow", "允许"],
  always: ["Always allow", "始终允许"],
  deny: ["Deny", "拒绝"],
  found: (shown: number, total: number) => [
    shown < total ? `${number(shown)} of ${plural(total, "result")}` : plural(total, "result"),
    shown < total ? `共 ${number(total)} 条，列出 ${number(shown)} 条` : `${number(total)} 条结果`,
  ],
  moreHits: (count: number) => [`${number(count)} more`, `另外 ${number(count)} 条`],
  open: ["Open", "打开"],
  findRelated: ["Find related", "查找相关"],
  relatedMessage: (source: string, quote: string) => [
    `Find excerpts related to this one from ${source}: “${quote}”`,
    `查找与《${source}》中这条摘录相关的内容：“${quote}”`,
  ],
  openCard: ["Open the card", "打开闪卡"],
  turn: ["Turn begins", "本轮开始"],
  step: (step: number) => [`Step ${step}`, `第 ${step} 步`],
  you: ["You", "你"],
  answer: ["Answer", "回答"],
});

export const statuses = words({
  preparing: ["Preparing…", "准备中…"],
  asking: ["Waits for you", "等待确认"],
  started: ["Running…", "运行中…"],
  done: ["Done", "已完成"],
  failed: ["Failed", "失败"],
  denied: ["Denied", "已拒绝"],
});

export const endings = words({
  completed: ["Turn ends", "本轮结束"],
  cancelled: ["You stopped this answer.", "你停止了这次回答。"],
  step_limit: [
    "The answer reached its limit of steps. Send a message to go on.",
    "回答已达到步数上限。发送消息即可继续。",
  ],
  failed: ["The answer failed.", "回答失败。"],
  interrupted: [
    "The server stopped during this answer. Send a message to go on.",
    "回答期间服务器停止了。发送消息即可继续。",
  ],
});

/** By the names of the built-in tools. */
export const toolNames: Record<string, string> = words({
  search_excerpts: ["Search excerpts", "搜索摘录"],
  search_notes: ["Search notes", "搜索笔记"],
  read_material: ["Read an excerpt or a note", "阅读摘录或笔记"],
  list_sources: ["List sources", "列出来源"],
  list_decks: ["List decks", "列出卡组"],
  create_deck: ["Create a deck", "新建卡组"],
  create_card: ["Create a flashcard", "新建闪卡"],
  run_action: ["Make a note or card of an excerpt", "把摘录转为笔记或闪卡"],
});
