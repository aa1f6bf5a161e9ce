import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "./loaded.tsx";
import { NumberedPager } from "./numbered-pager.tsx";
import { Card } from "./page.tsx";
import { Table, type TableProps } from "./table.tsx";

interface ListCardProps<Row> extends Omit<TableProps<Row>, "rows"> {
  query: UseQueryResult<{ results: Row[]; total: number }>;
  /** What a row is, for a list that comes in pages. */
  pagesOf?: string;
}

/** One of the API's lists as a table. */
export function ListCard<Row>({ query, pagesOf, ...table }: ListCardProps<Row>): ReactNode {
  return (
    <Loaded query={query}>
      {({ results, total }) => (
        <Card flush>
          <Table rows={results} {...table} />
          {pagesOf && <NumberedPager noun={pagesOf} total={total} />}
        </Card>
      )}
    </Loaded>
  );
}
