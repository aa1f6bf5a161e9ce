import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { call, requestOf } from "../../api/client.ts";
import { useRole } from "../../api/session.ts";
import type { Flow } from "../../api/types.ts";
import { Code } from "../../kit/code.tsx";
import { Field, type Fields, Form } from "../../kit/form.tsx";
import { Notice } from "../../kit/notice.tsx";
import { Card } from "../../kit/page.tsx";
import { paths } from "../../shell/paths.ts";
import { curlCommand } from "./curl.ts";
import { InputFields, type InputValues, inputValues, prefilledValues, secretIds } from "./input-fields.tsx";
import { useAskedInputs } from "./use-asked-inputs.ts";

interface Run {
  inputs: InputValues;
  labels?: string[];
  scheduleDate?: string;
}

function runOf(inputs: Flow["inputs"], fields: Fields): Run {
  const startAt = fields.optional("startAt");
  return {
    inputs: inputValues(inputs, fields),
    labels: fields.optional("labels")?.split(/\s*\n\s*/),
    scheduleDate: startAt && new Date(startAt).toJSON(),
  };
}

export function RunForm({ flow }: { flow: Flow }): ReactNode {
  const [, navigate] = useLocation();
  const mayRun = useRole("operator");
  const [run, setRun] = useState<Run>({ inputs: prefilledValues(flow.inputs) });
  const name = { namespace: flow.namespace, flowId: flow.id };
  const inputs = useAskedInputs(name, flow.inputs, run.inputs);
  const shownValues = Object.entries(run.inputs).filter(([id]) => inputs.some((input) => input.id === id));
  const url = location.origin + requestOf("executions.start", { ...name, ...run }).url;

  async function submit(fields: Fields): Promise<void> {
    const { id } = await call("executions.start", { ...name, ...runOf(inputs, fields) });
    navigate(paths.execution(id));
  }

  return (
    <div className="split even">
      <Card title="Inputs">
        <Form
          verb="Start the run"
          disabled={!mayRun}
          submit={submit}
          onChange={(fields) => setRun(runOf(inputs, fields))}
        >
          {flow.inputs.length === 0 && <p className="muted">This flow takes no inputs.</p>}
          <InputFields inputs={inputs} />
          <details>
            <summary>Labels and start time</summary>
            <div className="stack">
              <Field label="Labels" hint="One on each line, as key:value.">
                <textarea name="labels" rows={2} />
              </Field>
              <Field label="Start at" hint="In your time zone. At once if left blank.">
                <input name="startAt" type="datetime-local" />
              </Field>
            </div>
          </details>
          {!mayRun && <Notice tone="busy">An operator or an admin can start a run.</Notice>}
        </Form>
      </Card>
      <Card title="The same with curl">
        <Code>{curlCommand(url, Object.fromEntries(shownValues), secretIds(flow.inputs))}</Code>
        <small>
          Set <code>TRIPLINE_TOKEN</code> to an API token with the operator role.
        </small>
      </Card>
    </div>
  );
}
