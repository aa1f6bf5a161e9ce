import type { FlowRecords } from "../flow/library/records.ts";
import type { FolderView } from "../model/flow-record.ts";
import {
  findFlowRevisions,
  flowHeadsSince,
  flowHistory,
  flowsThatHad,
  otherFolderViews,
} from "../store/queries/flows.ts";
import type { Store } from "../store/store.ts";

export function flowRecords(store: Store): FlowRecords {
  let shared: { view: FolderView; hashes: string; node: string } | undefined;
  return {
    shared: store.shared,
    headsSince: (sequence) => flowHeadsSince(store.read, sequence),
    revisions: (wanted) => findFlowRevisions(store.read, wanted),
    history: (flow) => flowHistory(store.read, flow),
    thatHad: (contents) => flowsThatHad(store.read, contents),
    change: (change) => store.commit({ kind: "changeFlow", ...change }),
    otherViews: () => otherFolderViews(store.read, store.node),

    async shareView(view) {
      // A node that lost its lease joins under a new name, and must say it again under that one.
      const { node } = store;
      const hashes = view === shared?.view ? shared.hashes : JSON.stringify(view);
      if (hashes !== shared?.hashes || node !== shared.node)
        await store.commit({ kind: "shareFolderView", node, hashes });
      shared = { view, hashes, node };
    },
  };
}
