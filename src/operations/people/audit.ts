import { z } from "zod";
import { timeOfId } from "../../model/ids.ts";
import { auditRows } from "../../store/queries/people.ts";
import { instant, iso } from "../fields.ts";
import { historyOf, historyPage, NO_END, searchPage } from "../history.ts";
import { defineOperation } from "../operation.ts";

export const listChanges = defineOperation({
  name: "audit.list",
  summary: "Lists who changed what, newest first. A manual run says who started it itself.",
  route: "GET /audit",
  role: "admin",
  input: z.object(historyPage("date")),
  output: historyOf(
    z.object({
      id: z.string(),
      date: instant,
      caller: z.string(),
      operation: z.string(),
      subject: z.string(),
      confirmed: z
        .boolean()
        .describe(
          "False while it is being made, or if the service failed meanwhile: then it may or may not have happened.",
        ),
    }),
  ),

  async handle({ before = NO_END, ...page }, context) {
    const query = { table: "audit" as const, first: "", beyond: before, lanes: [{ tests: [] }] };
    const { ids, ...totals } = await searchPage(context, query, page);
    const rows = await auditRows(context.service.store.read, ids);
    const results = rows.map(({ confirmedAt, ...row }) => ({
      ...row,
      date: iso(timeOfId(row.id)),
      confirmed: confirmedAt !== null,
    }));
    return { results, ...totals };
  },
});
