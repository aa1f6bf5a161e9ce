import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Button, type ButtonLook } from "./button.tsx";
import { Form, type FormProps } from "./form.tsx";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, and closes it on Escape. */
export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} className={wide ? "wide" : undefined} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      <div className="stack">{children}</div>
      <span className="dialog-close">
        <Button kind="quiet" icon={X} aria-label="Close" onClick={onClose} />
      </span>
    </dialog>
  );
}

interface DialogButtonProps extends Omit<ButtonLook, "children"> {
  label: string;
  title: string;
  wide?: boolean;
  children(close: () => void): ReactNode;
}

export function DialogButton({
  label,
  title,
  wide,
  children,
  needs = "operator",
  ...look
}: DialogButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button {...look} needs={needs} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Dialog title={title} wide={wide} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

type FormButtonProps = Omit<DialogButtonProps, "children"> &
  Pick<FormProps, "submit" | "children"> & { verb?: string; danger?: boolean };

/** Asks first, with fields or with a sentence on what will happen. */
export function FormButton({ submit, verb, danger, children, ...button }: FormButtonProps): ReactNode {
  return (
    <DialogButton {...button}>
      {(close) => (
        <Form verb={verb ?? button.label} danger={danger} submit={(fields) => submit(fields).then(close)}>
          {children}
        </Form>
      )}
    </DialogButton>
  );
}
