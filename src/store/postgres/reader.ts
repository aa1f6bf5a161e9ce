import type pg from "pg";
import type { Parameters, Reader } from "../dialect.ts";
import { once, type Statement, selectEach } from "./statements.ts";

export type Send = (statement: Statement) => Promise<pg.QueryResult>;

export function postgresReader(send: Send): Reader {
  return {
    query: async (sql, parameters) => (await send(once(sql, parameters))).rows,

    async queryEach(sql: string, parameterSets: Parameters[]) {
      if (parameterSets.length === 0) return [];
      return (await send(selectEach(sql, parameterSets))).rows;
    },
  };
}
