// CodeMirror is as large as the rest of the console, so only the views that show YAML load it.
import { type ComponentType, lazy, type ReactNode, Suspense } from "react";
import { Loading } from "../../kit/loaded.tsx";

function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): (props: Props) => ReactNode {
  const View = lazy(async () => ({ default: await load() }));
  return (props) => (
    <Suspense fallback={<Loading />}>
      <View {...props} />
    </Suspense>
  );
}

export const FlowEditor = onDemand(async () => (await import("./flow-editor.tsx")).FlowEditor);
export const Revisions = onDemand(async () => (await import("./revisions.tsx")).Revisions);
