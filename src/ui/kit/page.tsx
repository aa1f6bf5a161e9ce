import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";

interface PageProps {
  title: string;
  /** The views above this one, by title. */
  trail?: [title: string, path: string][];
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, trail, badge, description, actions, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Tripline`}</title>
      <div className="page-head">
        <div>
          {trail && (
            <nav aria-label="Breadcrumbs" className="trail">
              {trail.map(([name, path]) => (
                <Link key={path} href={path}>
                  {name} <ChevronRight />
                </Link>
              ))}
            </nav>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {description && <p className="muted prose">{description}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  actions?: ReactNode;
  /** For a table or anything else that reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): ReactNode {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          <div className="row">{actions}</div>
        </div>
      )}
      <div className={flush ? "card-flush" : "card-body"}>{children}</div>
    </section>
  );
}

/** `tabs` gives each title its path below `base`. */
export function Tabs({ base, tabs }: { base: string; tabs: Record<string, string> }): ReactNode {
  const [location] = useLocation();
  return (
    <nav aria-label="Tabs" className="tabs">
      {Object.entries(tabs).map(([title, below]) => (
        <Link key={title} href={base + below} aria-current={location === base + below ? "page" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}

/** Named values. Those that are absent are left out. */
export function Facts({ facts, across }: { facts: Record<string, ReactNode>; across?: boolean }): ReactNode {
  return (
    <dl className={across ? "facts across" : "facts"}>
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
