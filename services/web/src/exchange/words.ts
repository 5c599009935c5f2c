import { number, plural } from "../language/format";
import { words } from "../language/words";

export const t = words({
  drop: ["Drop a file here, or choose one", "把文件拖到这里，或点击选择"],
  kinds: [
    "A Kindle’s My Clippings.txt, a CSV file from Readwise or a spreadsheet, KOReader’s JSON, or an Excerpta export. You see what it holds before anything is saved.",
    "支持 Kindle 的 My Clippings.txt、Readwise 或表格软件的 CSV、KOReader 的 JSON，以及 Excerpta 导出的文件。保存之前可以先预览。",
  ],
  importing: ["Import", "导入"],
  sending: ["Sending the file…", "正在上传文件…"],
  reading: ["Reading the file…", "正在读取文件…"],
  preview: (name: string) => [`In ${name}`, `${name} 的内容`],
  imported: (name: string) => [`Imported ${name}`, `已导入 ${name}`],
  nothingNew: ["Nothing in it is new.", "没有新内容。"],
  sources: (count: number) => [plural(count, "source"), `${number(count)} 个来源`],
  inserted: (count: number) => [plural(count, "new excerpt"), `${number(count)} 条新摘录`],
  updated: (count: number) => [`${number(count)} updated`, `${number(count)} 条更新`],
  notes: (count: number) => [plural(count, "note"), `${number(count)} 篇笔记`],
  decks: (count: number) => [plural(count, "deck"), `${number(count)} 个卡组`],
  cards: (count: number) => [plural(count, "card"), `${number(count)} 张闪卡`],
  reviews: (count: number) => [plural(count, "review"), `${number(count)} 次复习`],
  skipped: (count: number) => [`${number(count)} left out`, `${number(count)} 条未导入`],
  warnings: (count: number) => [
    `${number(count)} without one of their fields`,
    `${number(count)} 条缺少部分信息`,
  ],
  line: (line: number) => [`Line ${number(line)}: `, `第 ${number(line)} 行：`],
  entry: (line: number) => [`Entry ${number(line)}: `, `第 ${number(line)} 条：`],
  andMore: (count: number) => [`And ${number(count)} more.`, `还有 ${number(count)} 条。`],
  whichOrder: [
    "Some dates could be read either way. What is 01/02?",
    "有些日期有两种读法。01/02 指的是哪一天？",
  ],
  dayFirst: ["1 February", "2 月 1 日"],
  monthFirst: ["January 2", "1 月 2 日"],
  openLibrary: ["Open the library", "打开摘录库"],
  seeOrUndo: ["See or undo it", "查看或撤销"],
  exporting: ["Export", "导出"],
  exportText: ["For Anki, open a deck and use its menu.", "如需导出到 Anki，请打开卡组并使用其菜单。"],
  download: ["Download", "下载"],
  excerpta: ["Everything", "全部内容"],
  excerptaText: [
    "Excerpts, notes, decks, cards and your own reviews, for another workspace or server.",
    "摘录、笔记、卡组、闪卡和你自己的复习记录，可导入其他工作区或服务器。",
  ],
  csv: ["CSV", "CSV"],
  csvText: ["The excerpts, for Excel or another spreadsheet.", "全部摘录，可用 Excel 等表格软件打开。"],
  markdown: ["Markdown", "Markdown"],
  markdownText: [
    "A ZIP with a file for each source and note, for Obsidian.",
    "每个来源和每篇笔记各一个文件的 ZIP，可用 Obsidian 打开。",
  ],
});

/** By a remark's `code`. The service's own words are English, and name the value. */
export const causes = words({
  bookmark: (reason: string) => [reason, "这是书签。"],
  empty: (reason: string) => [reason, "没有文字。"],
  clipping_limit: (reason: string) => [reason, "这本书已达到剪贴上限，Kindle 没有保存文字。"],
  unreadable: (reason: string) => [reason, "找不到说明类型和位置的那一行。"],
  repeated: (reason: string) => [reason, "与前面的一条重复。"],
  broken_rule: (reason: string) => [reason, `内容不符合要求（${reason}）`],
  source_erased: (reason: string) => [reason, "其来源已被清除，且尚未重新允许。"],
  date_unreadable: (reason: string) => [reason, "日期无法识别，已略去。"],
  date_ambiguous: (_: string) => [
    "Its date could have the day or the month first, and is left out.",
    "无法确定日期中日和月的顺序，已略去。",
  ],
  field_dropped: (reason: string) => [reason, `有一项信息已略去（${reason}）`],
});
