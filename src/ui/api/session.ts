import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { type Caller, hasRole, type Role } from "../../model/roles.ts";
import { ApiError, call } from "./client.ts";
import { queryClient, SESSION_KEY } from "./queries.ts";

export const CallerContext = createContext<Caller>({ name: "", role: "viewer" });

/** Null while nobody is signed in. */
export function useSession(): UseQueryResult<Caller | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () =>
      call("session.get", {}).catch((error) => {
        if (error instanceof ApiError && error.status === 401) return null;
        throw error;
      }),
  });
}

export function setSession(caller: Caller | null): void {
  // What one person was shown must not be shown to the next.
  queryClient.removeQueries({ queryKey: ["api"] });
  queryClient.setQueryData(SESSION_KEY, caller);
}

/** Only decides what to offer. The service checks each request itself. */
export function useRole(least: Role): boolean {
  return hasRole(useContext(CallerContext), least);
}
