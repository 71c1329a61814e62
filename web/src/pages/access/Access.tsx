import { go, href } from "../../lib/route.ts";
import { Tabs, useTab } from "../../ui/controls.tsx";
import { Page } from "../../ui/layout.tsx";
import { Audit } from "./Audit.tsx";
import { Who } from "./Who.tsx";
import { Why } from "./Why.tsx";

const views = { who: Who, why: Why, audit: Audit };
const names = ["who", "why", "audit"] as const;
const captions = { who: "Who sees what", why: "Why was it denied?", audit: "Audit log" };

export function Access() {
  const tab = useTab(names);
  const View = views[tab];
  return (
    <Page
      title="Access"
      bar={
        <Tabs
          label="View"
          names={names}
          captions={captions}
          current={tab}
          onChoose={(name) => go(href("access", { tab: name }))}
        />
      }
    >
      <View />
    </Page>
  );
}
