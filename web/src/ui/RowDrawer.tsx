import { Braces } from "lucide-react";
import { useState, type ReactNode } from "react";
import { parseJson } from "../api/http.ts";
import { fieldsOf, type Field } from "../api/values.ts";
import { CopyButton } from "./controls.tsx";
import { FieldList } from "./FieldList.tsx";
import { Drawer } from "./overlays.tsx";

interface Props {
  label: string;
  heading: ReactNode;
  json: string;
  tools?: ((field: Field) => ReactNode) | undefined;
  onClose: () => void;
  children?: ReactNode;
}

/** Every field of one event or row. */
export function RowDrawer({ label, heading, json, tools, onClose, children }: Props) {
  const [plain, setPlain] = useState(false);
  const row = parseJson(json);
  return (
    <Drawer
      label={label}
      heading={heading}
      tools={<CopyButton icon={Braces} label="Copy as JSON" text={() => json} />}
      onClose={onClose}
    >
      {children}
      <FieldList fields={fieldsOf(row, !plain)} tools={tools} />
      {json.includes('"{') && (
        <label className="check faint">
          <input type="checkbox" checked={plain} onChange={() => setPlain(!plain)} />
          Show JSON within a field as the text that it is
        </label>
      )}
    </Drawer>
  );
}
