import { go, href } from "../../lib/route.ts";
import { Tabs, useTab } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Queue } from "./Queue.tsx";
import { Rules } from "./Rules.tsx";
import { Suppressions } from "./Suppressions.tsx";

const views = { queue: Queue, rules: Rules, suppressions: Suppressions };
const names = ["queue", "rules", "suppressions"] as const;

export function Alerts() {
  const tab = useTab(names);
  const View = views[tab];
  return (
    <Page
      title="Alerts"
      bar={
        <Tabs
          label="View"
          names={names}
          current={tab}
          onChoose={(name) => go(href("alerts", { tab: name }))}
        />
      }
    >
      <View />
    </Page>
  );
}
