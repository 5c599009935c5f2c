// Stands in for an OpenAI-compatible server.

import { json } from "node:stream/consumers";
import { listen } from "./site.mjs";

const DRAFTS = [
  { type: "qa", prompt: "What fritters our life away?", data: { answer: "Detail." } },
  {
    type: "cloze",
    prompt: "Our life is frittered away by detail.",
    data: { blanks: [{ id: "1", answer: "frittered" }] },
  },
  { type: "boolean", prompt: "The passage asks for more affairs.", data: { booleanAnswer: false } },
];

/**
 * It always drafts the same cards. In a conversation, `Call NAME JSON` makes it call that tool, and a question makes it
 * search for the last word. It cites what a search found, and never finishes its answer to `Wait`.
 */
export const startModel = () =>
  listen(async (request, response) => {
    const { stream, messages } = await json(request).catch(() => ({}));
    if (!messages) return response.writeHead(404).end();
    if (!stream)
      return response.end(
        JSON.stringify({ choices: [{ message: { content: JSON.stringify({ cards: DRAFTS }) } }] }),
      );

    response.writeHead(200, { "Content-Type": "text/event-stream" });
    const write = (delta) => response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    const call = (name, text) => write({ tool_calls: [{ index: 0, function: { name, arguments: text } }] });
    const { role, content } = messages.at(-1);
    const [, name, text] = /^Call (\S+) (.*)/.exec(content) ?? [];
    const [, query] = /(\S+)[?？]$/.exec(content) ?? [];
    const [, cited] = /"ref":"(.{36})"/.exec(content) ?? [];
    if (content === "Wait") return write({ content: "So far" });
    if (role === "tool")
      write({ content: cited ? `One passage is **worth a second reading** [[${cited}]].` : "That is done." });
    else if (name) call(name, text);
    else if (query) call("search_excerpts", JSON.stringify({ query }));
    else write({ content: "Noted." });
    response.end("data: [DONE]\n\n");
  });
