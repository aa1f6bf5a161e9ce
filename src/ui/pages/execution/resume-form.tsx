import { type ReactNode, useState } from "react";
import { call } from "../../api/client.ts";
import { POLL, useApi } from "../../api/queries.ts";
import type { Output } from "../../api/routes.ts";
import { Form } from "../../kit/form.tsx";
import { Loaded } from "../../kit/loaded.tsx";
import { InputFields, inputValues, prefilledValues } from "../run/input-fields.tsx";
import { useAskedInputs } from "../run/use-asked-inputs.ts";

interface Props {
  id: string;
  onDone(): void;
}

export function ResumeForm(props: Props): ReactNode {
  const query = useApi("executions.resumeForm", { id: props.id }, { poll: POLL.never });
  return <Loaded query={query}>{(pause) => <PauseForm key={pause.taskRunId} pause={pause} {...props} />}</Loaded>;
}

function PauseForm({ id, onDone, pause }: Props & { pause: Output<"executions.resumeForm"> }): ReactNode {
  const { taskId, taskRunId } = pause;
  const [values, setValues] = useState(prefilledValues(pause.inputs));
  const inputs = useAskedInputs({ id, taskRunId }, pause.inputs, values);
  return (
    <Form
      verb="Resume"
      submit={(fields) =>
        call("executions.resume", { id, taskRunId, inputs: inputValues(inputs, fields) }).then(onDone)
      }
      onChange={(fields) => setValues(inputValues(inputs, fields))}
    >
      {taskId && (
        <p>
          It is paused at <code>{taskId}</code>.
        </p>
      )}
      <InputFields inputs={inputs} />
    </Form>
  );
}
