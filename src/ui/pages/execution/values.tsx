import { Download, PackageOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { findFileUris, parseFileUri } from "../../../model/file-uri.ts";
import { requestOf } from "../../api/client.ts";
import type { Execution } from "../../api/types.ts";
import { Button } from "../../kit/button.tsx";
import { Empty } from "../../kit/empty.tsx";
import { IdLink } from "../../kit/links.tsx";
import { Card, Facts } from "../../kit/page.tsx";
import { asText } from "../../text/json.ts";

/** A value can be many megabytes, and a loop can have thousands of task runs. */
const AT_FIRST = { characters: 5000, groups: 50 };

interface Group {
  key: string;
  title: string;
  values: object | undefined;
}

export function Inputs({ execution }: { execution: Execution }): ReactNode {
  const groups = [
    { key: "inputs", title: "Inputs", values: execution.inputs },
    { key: "trigger", title: "Trigger variables", values: execution.trigger?.variables },
  ];
  return (
    <Groups executionId={execution.id} groups={groups}>
      <Empty icon={PackageOpen} title="It was given nothing">
        Declare <code>inputs</code> in the flow to pass values to a run.
      </Empty>
    </Groups>
  );
}

export function Outputs({ execution }: { execution: Execution }): ReactNode {
  const ofTasks = (execution.taskRunList ?? []).map(({ id, taskId, value, outputs }) => ({
    key: id,
    title: value === undefined ? taskId : `${taskId} (${value})`,
    values: outputs,
  }));
  return (
    <Groups
      executionId={execution.id}
      groups={[{ key: "flow", title: "Flow outputs", values: execution.outputs }, ...ofTasks]}
    >
      <Empty icon={PackageOpen} title="There are no outputs">
        What tasks return, and the files that they write, are listed here as each task ends.
      </Empty>
    </Groups>
  );
}

function Groups({
  executionId,
  groups,
  children,
}: {
  executionId: string;
  groups: Group[];
  children: ReactNode;
}): ReactNode {
  const [most, setMost] = useState(AT_FIRST.groups);
  const filled = groups.filter(({ values }) => Object.keys(values ?? {}).length > 0);
  if (filled.length === 0) return <Card>{children}</Card>;
  return (
    <>
      {filled.slice(0, most).map(({ key, title, values = {} }) => (
        <Card key={key} title={title}>
          <Values of={values} executionId={executionId} />
        </Card>
      ))}
      {filled.length > most && <Button onClick={() => setMost(most * 2)}>Show more</Button>}
    </>
  );
}

/** Files can be downloaded where `executionId` names an execution that may read them. */
export function Values({ of, executionId }: { of: object; executionId: string | undefined }): ReactNode {
  const facts = Object.entries(of).map(([name, value]) => [
    name,
    name === "executionId" && typeof value === "string" ? (
      <IdLink key={name} to="execution" id={value} />
    ) : (
      <Value key={name} text={asText(value)} executionId={executionId} />
    ),
  ]);
  return <Facts facts={Object.fromEntries(facts)} />;
}

function Value({ text, executionId }: { text: string; executionId: string | undefined }): ReactNode {
  const [isWhole, setWhole] = useState(text.length <= AT_FIRST.characters);
  const shown = isWhole ? text : text.slice(0, AT_FIRST.characters);
  return (
    <>
      <pre>{shown}</pre>
      <div className="row downloads">
        {!isWhole && <Button onClick={() => setWhole(true)}>Show all of it</Button>}
        {executionId &&
          [...new Set(findFileUris(shown))].map((uri) => <FileLink key={uri} uri={uri} executionId={executionId} />)}
      </div>
    </>
  );
}

function FileLink({ uri, executionId }: { uri: string; executionId: string }): ReactNode {
  const name = parseFileUri(uri)?.path.split("/").at(-1);
  return (
    name && (
      <a className="button" download href={requestOf("executions.file", { id: executionId, path: uri }).url}>
        <Download /> <span className="clip">{name}</span>
      </a>
    )
  );
}
