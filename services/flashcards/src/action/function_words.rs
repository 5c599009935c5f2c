//! Words that are not worth hiding, and words that point at one which is.

use std::collections::HashSet;
use std::sync::LazyLock;

const ENGLISH: &str = "
    about above across actually after again against all almost along already also although always among and
    another any anyone anything are aren't around away back became because become becomes been before began
    behind being below between beyond both but called came can can't cannot come comes could couldn't did didn't
    does doesn't doing don't done down during each either else enough even ever every everybody everyone
    everything few first for from get gets getting give given gives goes going got had has hasn't have haven't having
    her here hers herself him himself his how however i'll i'm i've indeed instead into isn't it's its itself
    just known least less let let's like made make makes making many may maybe means merely might more most much
    must myself neither never nevertheless nobody none nor not nothing now off often once one ones only onto
    other others otherwise ought our ours ourselves out over own perhaps quite rather really said same say says
    seem seemed seems several shall she should shouldn't simply since some somebody someone something sometimes
    still such take takes than that that's the their theirs them themselves then there there's therefore these
    they they're thing things this those though through throughout thus together too toward towards under unless
    until upon use used uses using very was wasn't way ways we're well were weren't what whatever when whenever
    where whereas wherever whether which while who whoever whom whose why will with within without won't would
    wouldn't yet you you're your yours yourself";

/// A word of one character is passed over anyway. Traditional forms follow the simplified ones.
const CHINESE: &str = "
    我们 你们 他们 她们 它们 咱们 人们 自己 别人 大家 什么 怎么 怎样 如何 为什么 为何 哪里 哪些 某个
    某些 各种 所有 任何 许多 很多 其他 其它 其中 其实 之一 之外 之间 之后 之前 之中 之所以 以后 以前
    以及 以上 以下 以为 因为 所以 因此 因而 由于 不过 然而 虽然 尽管 即使 如果 假如 只要 只有 除非 无论
    不管 不论 而且 并且 并不 并非 或者 还有 不但 不仅 甚至 然后 同时 对于 关于 通过 根据 按照 作为 成为
    不会 不能 不要 不再 不可 没有 可以 可能 能够 应该 应当 必须 需要 已经 曾经 正在 将会 非常 十分 特别
    比较 更加 往往 常常 经常 也许 或许 几乎 仍然 依然 当然 真正 确实 到底 终于 时候 东西 事情 方面 情况
    过程 进行 认为 觉得 知道 具有 在于 使得 称为 叫做 所谓 是指 的话 来说 而言 如此 现在
    有些 有的 有时 不同 重要 主要 利用 我們 你們 他們 她們 它們 人們 別人 什麼 怎麼 怎樣 為什麼 許多
    其實 之間 之後 以後 以為 因為 由於 不過 雖然 儘管 無論 不論 並且 並不 並非 還有 不僅 然後 同時 對於
    關於 通過 根據 作為 成為 不會 沒有 能夠 應該 必須 已經 曾經 比較 當然 時候 東西 過程 進行 認為 覺得
    在於 稱為 所謂 來說 現在";

const LEADING_PARTICLES: [char; 10] = ['一', '这', '這', '那', '每', '都', '也', '就', '很', '又'];
const TRAILING_PARTICLES: [char; 8] = ['就', '有', '了', '是', '着', '去', '来', '來'];

/// What comes before the name of something that a sentence has just explained.
pub const NAMING: [&str; 10] =
    ["called", "known as", "termed", "称为", "稱為", "叫做", "叫作", "称作", "所谓", "所謂"];
/// What comes after a term that a sentence is about to explain.
pub const DEFINING: [&str; 7] = [" is ", " are ", " means ", " refers to ", "是", "就是", "指的是"];

static WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| ENGLISH.split_whitespace().chain(CHINESE.split_whitespace()).collect());

pub fn has(word: &str) -> bool {
    // The dictionary joins particles, adverbs and counting words to their neighbours: 成了, 都想, 一座.
    let is_led = word.chars().count() == 2 && word.starts_with(LEADING_PARTICLES);
    is_led || word.ends_with(TRAILING_PARTICLES) || WORDS.contains(&*word.to_lowercase().replace('’', "'"))
}
