import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { ApiError, call } from "./client.ts";
import type { Input, Name, Output } from "./routes.ts";

/** How often a view asks again. TanStack Query asks nothing while the tab is hidden. */
export const POLL = { live: 1000, often: 5000, seldom: 15_000, never: false } as const;

export const SESSION_KEY = ["session"];

function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) queryClient.setQueryData(SESSION_KEY, null);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut, onSettled: () => void refresh() }),
  // The service may be on this very machine, so it can be reached when the browser believes that it is offline.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

/** Any change can show in any view, so all that are on screen ask again. */
function refresh(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["api"] });
}

export function queryFor<N extends Name>(name: N, input: Input<N>) {
  return {
    queryKey: ["api", name, input],
    queryFn: ({ signal }: { signal: AbortSignal }): Promise<Output<N>> => call(name, input, signal),
  };
}

interface Asking<N extends Name> {
  poll?: number | false | ((answer: Output<N> | undefined) => number | false);
  enabled?: boolean;
  /** Shows the last answer until the next has come, so that a list does not blink while its filter changes. */
  keepLast?: boolean;
}

export function useApi<N extends Name>(
  name: N,
  input: Input<N>,
  { poll = POLL.often, enabled, keepLast }: Asking<N> = {},
): UseQueryResult<Output<N>> {
  return useQuery<Output<N>>({
    ...queryFor(name, input),
    enabled,
    refetchInterval: ({ state }) => (typeof poll === "function" ? poll(state.data) : poll),
    placeholderData: keepLast ? (last) => last as never : undefined,
  });
}

/** For work that changes something. */
export function useChange<Given = void>(
  work: (given: Given) => Promise<unknown>,
): UseMutationResult<unknown, Error, Given> {
  return useMutation({ mutationFn: work });
}
