import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "../../model/problem.ts";

const ICONS = { good: CircleCheck, bad: CircleAlert, warn: TriangleAlert, busy: Info };

interface NoticeProps {
  tone: keyof typeof ICONS;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="grow">
        {title && <strong>{title}</strong>}
        <div className="prose">{children}</div>
      </div>
      {action}
    </div>
  );
}

export function Problems({ problems }: { problems: Problem[] }): ReactNode {
  return problems.map(({ code, severity, at, problem, fix }) => (
    <Notice key={`${code} ${at?.line} ${at?.column} ${problem}`} tone={severity === "error" ? "bad" : "warn"}>
      {at && <strong>Line {at.line}: </strong>}
      {problem} {fix}
    </Notice>
  ));
}
