import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

interface LoadedProps<Answer> {
  query: UseQueryResult<Answer>;
  children(answer: NonNullable<Answer>): ReactNode;
}

/** An answer that could not be refreshed stays, under a line that says so: stale data must not pass for live. */
export function Loaded<Answer>({ query: { data, error, refetch }, children }: LoadedProps<Answer>): ReactNode {
  return (
    <>
      {error && (
        <Notice
          tone="bad"
          title={data && "This may be out of date"}
          action={<Button onClick={() => refetch()}>Try again</Button>}
        >
          {error.message}
        </Notice>
      )}
      {data ? children(data) : !error && <Loading />}
    </>
  );
}

export function Loading(): ReactNode {
  return <div className="loading" role="progressbar" aria-label="Loading" />;
}
