import { Component, type ReactNode } from "react";
import { Notice } from "../kit/notice.tsx";
import { Page } from "../kit/page.tsx";

interface Props {
  path: string;
  children: ReactNode;
}

/** Keeps the navigation when a view throws, as the editor does if its script was replaced by an upgrade. */
export class CrashGuard extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate(before: Props): void {
    if (before.path !== this.props.path) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This view failed">
        <Notice tone="bad" title="Reload the page to try again">
          {this.state.error.message}
        </Notice>
      </Page>
    );
  }
}
