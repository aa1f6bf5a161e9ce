import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import { SearchFilter } from "../../kit/filters.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { Page } from "../../kit/page.tsx";
import { useUrlState } from "../../kit/url-state.ts";
import { shortType } from "../../text/format.ts";
import { FlowEditor } from "../editor/lazy.tsx";

type Template = Output<"flows.gallery">["results"][number];

const SAMPLE: Template = {
  path: "sample",
  namespace: "demo",
  id: "my_first_flow",
  description: "The smallest useful flow: one input and one task. Start here.",
  triggerTypes: [],
  source: `id: my_first_flow
namespace: demo

inputs:
  - id: name
    type: STRING
    defaults: world

tasks:
  - id: greet
    type: core.log.Log
    message: Hello, {{ inputs.name }}!
`,
};

export function NewFlowPage(): ReactNode {
  const url = useUrlState();
  const query = useApi("flows.gallery", {}, { poll: POLL.never });
  const templates = [SAMPLE, ...(query.data?.results ?? [])];
  const chosen = templates.find(({ path }) => path === url.get("from"));
  if (chosen) {
    return (
      <Page
        title="New flow"
        trail={[
          ["Flows", "/flows"],
          ["Gallery", "/flows/new"],
        ]}
      >
        <FlowEditor key={chosen.path} template={chosen.source} />
      </Page>
    );
  }

  const text = url.get("q")?.toLowerCase() ?? "";
  const matching = templates.filter(({ source }) => source.toLowerCase().includes(text));
  return (
    <Page
      title="Create a flow"
      trail={[["Flows", "/flows"]]}
      description="Pick one to start from. Nothing runs until you save it."
    >
      <SearchFilter label="Search the gallery" />
      <Loaded query={query}>
        {() => (
          <div className="gallery">
            {(matching.length > 0 ? matching : [SAMPLE]).map((template) => (
              <TemplateCard key={template.path} template={template} />
            ))}
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function TemplateCard({ template: { path, id, description, triggerTypes } }: { template: Template }): ReactNode {
  return (
    <Link className="card" href={`/flows/new?from=${encodeURIComponent(path)}`}>
      <h2>{id}</h2>
      <p className="muted">{description?.split(/(?<=\.)\s/)[0]}</p>
      <span className="tags">
        {triggerTypes.length === 0 && <span className="tag">Run by hand</span>}
        {[...new Set(triggerTypes)].map((type) => (
          <span key={type} className="tag">
            <Zap /> {shortType(type)}
          </span>
        ))}
      </span>
    </Link>
  );
}
