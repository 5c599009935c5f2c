import { definePlugin } from "@excerpta/sdk";

export default definePlugin({
  id: "example.plugin",
  create: () => ({
    async activate(context): Promise<void> {
      context.excerpts.register({ label: "example.plugin" });

      // Send a source whole: what the list leaves out is marked removed. An id is unique across all sources.
      const counts = await context.excerpts.replace({ key: "walden", title: "Walden" }, [
        { externalId: "walden:1", quote: "Simplify, simplify.", location: "ch. 2" },
      ]);
      console.log(`${counts.inserted} new, ${counts.updated} changed, ${counts.deleted} removed`);
    },
  }),
});
