import {
  CirclePlay,
  Database,
  Grid3x3,
  History,
  Inbox,
  KeyRound,
  LayoutDashboard,
  type LucideIcon,
  Users,
  Workflow,
  Zap,
} from "lucide-react";

export interface Section {
  title: string;
  path: string;
  icon: LucideIcon;
}

export const SECTIONS: Section[] = [
  { title: "Overview", path: "/", icon: LayoutDashboard },
  { title: "Flows", path: "/flows", icon: Workflow },
  { title: "Executions", path: "/executions", icon: CirclePlay },
  { title: "Triggers", path: "/triggers", icon: Zap },
  { title: "Windows", path: "/windows", icon: Grid3x3 },
  { title: "Events", path: "/events", icon: Inbox },
  { title: "KV store", path: "/kv", icon: Database },
];

export const ADMIN_SECTIONS: Section[] = [
  { title: "Users", path: "/users", icon: Users },
  { title: "Tokens", path: "/tokens", icon: KeyRound },
  { title: "Changes", path: "/changes", icon: History },
];
