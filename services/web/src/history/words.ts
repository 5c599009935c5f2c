import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  title: ["Sync history", "同步记录"],
  subtitle: [
    "What each sync changed. Any of them can be undone.",
    "每次同步改动了什么。任何一次都可以撤销。",
  ],
  empty: ["No syncs yet", "还没有同步记录"],
  emptyText: [
    "Each time a plugin changes your excerpts, it shows here.",
    "插件每次改动你的摘录，都会记录在这里。",
  ],
  toPlugins: ["Go to plugins", "前往插件"],
  show: ["Show", "显示"],
  allSyncs: ["All syncs", "全部同步"],
  massRemovals: ["Mass removals", "大量移除"],
  massRemoval: ["Mass removal", "大量移除"],
  only: (name: string) => [`Only ${name}`, `仅 ${name}`],
  warning: (plugin: string, source: string, lost: number, before: number) => [
    `${plugin} took ${number(lost)} of ${plural(before, "excerpt")} out of “${source}”. If you did not mean that, undo the sync.`,
    `${plugin} 从“${source}”的 ${number(before)} 条摘录中移除了 ${number(lost)} 条。如果这不是你的本意，请撤销这次同步。`,
  ],
  look: ["See what changed", "查看改动"],
  dismiss: ["Dismiss", "忽略"],
  andOthers: (first: string) => [`${first} and others`, `${first} 等`],
  inserted: (count: number) => [`${number(count)} added`, `新增 ${number(count)} 条`],
  updated: (count: number) => [`${number(count)} changed`, `更新 ${number(count)} 条`],
  deleted: (count: number) => [`${number(count)} removed`, `移除 ${number(count)} 条`],
  moved: (count: number) => [`${number(count)} moved here`, `移入 ${number(count)} 条`],
  undone: ["Undone", "已撤销"],
  anUndo: ["An undo", "撤销操作"],
  undoTitle: ["Undo this sync?", "撤销这次同步？"],
  undoRestores: (count: number) => [
    `${plural(count, "excerpt")} will be as before it. `,
    `${number(count)} 条摘录将恢复到同步前的状态。`,
  ],
  undoRemoves: (count: number) => [
    `${plural(count, "excerpt")} will be marked removed. `,
    `${number(count)} 条摘录将标记为已移除。`,
  ],
  undoCaveat: [
    "If the plugin sends the same again, the change comes back: disable it until it is mended.",
    "如果插件再次发送相同内容，改动还会重现；可以先停用它。",
  ],
  undoSync: ["Undo the sync", "撤销同步"],
  undoneNow: ["The sync was undone", "已撤销这次同步"],
  changes: ["Changes", "改动明细"],
  sources: ["Sources", "来源"],
  liveCounts: (before: number, after: number) => [
    `From ${number(before)} to ${plural(after, "excerpt")}`,
    `从 ${number(before)} 条变为 ${number(after)} 条`,
  ],
  before: ["Before", "之前"],
  after: ["After", "之后"],
  movedFrom: (key: string) => [`From “${key}”`, `来自“${key}”`],
  details: ["Open the excerpt", "打开摘录"],
});

export const changeKinds = words({
  inserted: ["Added", "新增"],
  updated: ["Changed", "更新"],
  deleted: ["Removed", "移除"],
  restored: ["Restored", "恢复"],
  moved: ["Moved", "移动"],
});

export const fieldNames = words({
  location: ["location", "位置"],
  url: ["link", "链接"],
  color: ["colour", "颜色"],
  time: ["time", "时间"],
  anchor: ["anchor", "锚点"],
});
