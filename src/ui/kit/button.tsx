import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";
import type { Role } from "../../model/roles.ts";
import { useChange } from "../api/queries.ts";
import { useRole } from "../api/session.ts";
import { toast } from "./toasts.tsx";

export interface ButtonLook {
  icon?: LucideIcon;
  kind?: "plain" | "primary" | "danger" | "quiet";
  /** The button is not shown to a lesser role. */
  needs?: Role;
  children?: ReactNode;
}

export function Button({
  icon: Icon,
  kind = "plain",
  needs = "viewer",
  children,
  ...rest
}: ButtonLook & ComponentProps<"button">): ReactNode {
  if (!useRole(needs)) return null;
  return (
    <button type="button" className={`button ${kind}`} title={rest["aria-label"]} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({
  icon: Icon,
  kind = "plain",
  needs = "viewer",
  children,
  href,
}: ButtonLook & { href: string }): ReactNode {
  if (!useRole(needs)) return null;
  return (
    <Link href={href} className={`button ${kind}`}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

interface ActionProps extends ButtonLook {
  act(): Promise<unknown>;
  /** Said once it has worked. */
  done?: string;
  disabled?: boolean;
}

/** Changes something at once, and says how it went. */
export function ActionButton({ act, done, disabled, needs = "operator", ...look }: ActionProps): ReactNode {
  const change = useChange(act);
  const run = (): Promise<void> =>
    change.mutateAsync().then(
      () => void (done && toast(done)),
      (error: Error) => toast(error.message, "bad"),
    );
  return <Button {...look} needs={needs} disabled={disabled || change.isPending} onClick={run} />;
}
