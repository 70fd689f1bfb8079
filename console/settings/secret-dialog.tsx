import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextArea } from '../ui/fields.tsx';

/** A key or a link that the server shows only once. */
export function SecretDialog({ name, value, onClose }: { name: string; value: string; onClose(): void }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(value).then(() => setCopied(true));
  return (
    <Dialog title="Copy it now" onClose={onClose}>
      <div className="stack">
        <TextArea
          label={name}
          className="code"
          rows={3}
          readOnly
          value={value}
          onFocus={({ target }) => target.select()}
          help="It is shown only this once."
        />
        {/* A page served over plain HTTP has no clipboard. */}
        {isSecureContext && (
          <div className="form-actions">
            <Button tone="primary" icon={copied ? Check : Copy} onClick={copy}>
              {copied ? 'Copied' : 'Copy'}
            </Button>
          </div>
        )}
      </div>
    </Dialog>
  );
}
