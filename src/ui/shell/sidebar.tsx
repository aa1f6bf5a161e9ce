import { Menu, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useContext, useState } from "react";
import { Link, useLocation } from "wouter";
import { CallerContext, useRole } from "../api/session.ts";
import { Button } from "../kit/button.tsx";
import { inWords } from "../text/format.ts";
import { Jump } from "./jump.tsx";
import { ADMIN_SECTIONS, SECTIONS, type Section } from "./sections.ts";
import { applyTheme, savedTheme, THEMES } from "./theme.ts";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function Sidebar(): ReactNode {
  const caller = useContext(CallerContext);
  const isAdmin = useRole("admin");
  const [location] = useLocation();
  // On a phone the menu is folded away, and folds again once it has led somewhere.
  const [openedAt, setOpenedAt] = useState<string>();
  const isOpen = openedAt === location;
  if (openedAt && !isOpen) setOpenedAt(undefined);

  const linkTo = ({ title, path, icon: Icon }: Section): ReactNode => (
    <Link key={path} href={path} aria-current={`${location}/`.startsWith(`${path}/`) ? "page" : undefined}>
      <Icon /> {title}
    </Link>
  );

  return (
    <header className="sidebar" data-open={isOpen}>
      <div className="row between">
        <Link href="/" className="brand">
          <img src="/icon.svg" alt="" /> Tripline
        </Link>
        <span className="phone-only">
          <Button
            icon={Menu}
            aria-label="Menu"
            aria-expanded={isOpen}
            onClick={() => setOpenedAt(isOpen ? undefined : location)}
          />
        </span>
      </div>
      <Jump />
      <nav aria-label="Sections">
        {SECTIONS.map(linkTo)}
        {isAdmin && <p className="nav-heading">Administration</p>}
        {isAdmin && ADMIN_SECTIONS.map(linkTo)}
      </nav>
      <div className="sidebar-foot">
        <ThemeChoice />
        <Link href="/account" className="account">
          <span className="avatar" aria-hidden>
            {[...caller.name][0]}
          </span>
          <span className="clip">
            {caller.name}
            <small>{inWords(caller.role)}</small>
          </span>
        </Link>
      </div>
    </header>
  );
}

function ThemeChoice(): ReactNode {
  const [chosen, setChosen] = useState(savedTheme);
  return (
    <div className="segments">
      {THEMES.map((theme) => {
        const Icon = THEME_ICONS[theme];
        const label = `${inWords(theme)} theme`;
        const choose = (): void => {
          applyTheme(theme);
          setChosen(theme);
        };
        return (
          <button
            key={theme}
            type="button"
            title={label}
            aria-label={label}
            aria-pressed={theme === chosen}
            onClick={choose}
          >
            <Icon />
          </button>
        );
      })}
    </div>
  );
}
