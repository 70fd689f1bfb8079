import { type LucideIcon, X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { Button, type ButtonProps } from './button.tsx';
import { CloseDialogContext, Form, type FormProps } from './form.tsx';

interface DialogProps {
  title: string;
  wide?: boolean;
  /** It is for looking first, so no field takes the focus. */
  toView?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** A native modal <dialog>, which traps the focus and restores it on closing. */
export function Dialog({ title, wide, toView, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = () => dialog.current?.close();
  useEffect(() => {
    dialog.current?.showModal();
    // On a phone, a field that takes the focus covers half the dialog with a keyboard.
    if (toView || matchMedia('(hover: none)').matches) return;
    dialog.current?.querySelector<HTMLElement>('input, textarea, select')?.focus();
  }, [toView]);
  return createPortal(
    <dialog
      ref={dialog}
      aria-labelledby={id}
      data-wide={wide}
      onClose={(event) => event.target === dialog.current && onClose()}
    >
      <div className="dialog-head flex-row">
        <h2 id={id}>{title}</h2>
        <Button tone="quiet" icon={X} label="Close" onClick={close} />
      </div>
      <CloseDialogContext value={close}>{children}</CloseDialogContext>
    </dialog>,
    document.body,
  );
}

interface DialogButtonProps extends Omit<DialogProps, 'onClose'> {
  button: ButtonProps;
}

export function DialogButton({ button, ...dialog }: DialogButtonProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button aria-haspopup="dialog" {...button} onClick={() => setOpen(true)} />
      {open && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}

/** A button that opens a form in a dialog. With no fields, it is a confirmation. */
export const FormButton = ({
  button,
  title,
  wide,
  needs,
  ...form
}: Omit<DialogButtonProps, 'children'> & FormProps) => (
  <DialogButton button={{ ...button, needs }} title={title} wide={wide}>
    <Form {...form} />
  </DialogButton>
);

/** A `FormButton` that shows only an icon, and is named by its dialog's title. */
export const IconFormButton = ({ icon, ...form }: { icon: LucideIcon; title: string } & FormProps) => (
  <FormButton button={{ tone: 'quiet', icon, label: form.title }} {...form} />
);
