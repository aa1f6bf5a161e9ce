import type { ReactNode } from "react";
import { useRoute } from "wouter";
import { CallerContext, useSession } from "../api/session.ts";
import { Loaded } from "../kit/loaded.tsx";
import { Toasts } from "../kit/toasts.tsx";
import { SetupPage, SignInPage } from "../pages/people/sign-in.tsx";
import { Sidebar } from "./sidebar.tsx";
import { Views } from "./views.tsx";

export function App(): ReactNode {
  const session = useSession();
  const [isSetup] = useRoute("/setup");
  if (isSetup) return <SetupPage />;
  if (session.data === null) return <SignInPage />;
  return (
    <Loaded query={session}>
      {(caller) => (
        <CallerContext value={caller}>
          <div className="shell">
            <a className="skip button" href="#content">
              Skip to the content
            </a>
            <Sidebar />
            <main id="content" tabIndex={-1}>
              <Views />
              <Toasts />
            </main>
          </div>
        </CallerContext>
      )}
    </Loaded>
  );
}
