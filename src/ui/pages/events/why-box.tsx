import type { ReactNode } from "react";
import { POLL, useApi } from "../../api/queries.ts";
import { Button } from "../../kit/button.tsx";
import { TriggerLink } from "../../kit/links.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { paths } from "../../shell/paths.ts";
import { EventTable } from "./event-table.tsx";

export function WhyBox(): ReactNode {
  const url = useUrlState();
  const about = url.get("why");
  // Never polled: an answer looks in the bucket.
  const query = useApi("why", { about: about ?? "" }, { enabled: about !== undefined, poll: POLL.never });

  function ask(form: HTMLFormElement): void {
    const asked = String(new FormData(form).get("about")).trim();
    if (asked === about) query.refetch();
    url.set({ why: asked });
  }

  return (
    <Card>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          ask(event.currentTarget);
        }}
      >
        <label className="why">
          <b>Why did this not fire?</b>
          <input
            name="about"
            defaultValue={about}
            placeholder="s3://bucket/key, az://container/name, a file's path or an event's id"
          />
        </label>
        <Button type="submit">Explain</Button>
      </form>
      {about && (
        <Loaded query={query}>
          {({ summary, events, triggers }) => (
            <>
              <Notice tone="busy">{summary}</Notice>
              {triggers.map((verdict) => (
                <p key={paths.trigger(verdict)} className="prose">
                  <span className="tag">{verdict.covered ? "Covers it" : "Does not cover it"}</span>{" "}
                  <TriggerLink of={verdict} /> {!summary.includes(verdict.reason) && verdict.reason}
                </p>
              ))}
              <EventTable events={events} />
            </>
          )}
        </Loaded>
      )}
    </Card>
  );
}
