import { Facts, Section } from "../ui/layout.tsx";
import { Dialog } from "../ui/overlays.tsx";
import { pages } from "./pages.ts";

const groups: [string, [string, string][]][] = [
  [
    "Anywhere",
    [
      ...pages.map(({ key, title }): [string, string] => [`g then ${key}`, title]),
      ["/", "The page's search box"],
      ["Esc", "Close a drawer"],
    ],
  ],
  [
    "Rows and charts",
    [
      ["Arrows", "Move"],
      ["Enter", "Open a row, sort by a header, or zoom to a bar"],
      ["t", "The timeline of the cell's address, user or hash"],
      ["Ctrl+C", "Copy the cell"],
      ["Shift+← →", "Resize the column"],
      ["j, k", "The next or previous alert"],
    ],
  ],
  [
    "SQL",
    [
      ["Ctrl+Enter", "Run the selection, or all"],
      ["Ctrl+Space", "Complete a name"],
    ],
  ],
];

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div className="stack">
        {groups.map(([title, pairs]) => (
          <Section key={title} title={title}>
            <Facts pairs={pairs} />
          </Section>
        ))}
        <a href="assets/licenses.txt">Licences of the libraries in this console</a>
      </div>
    </Dialog>
  );
}
