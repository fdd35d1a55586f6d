//! One frozen segmenter for many threads.

use crate::error::{run_guarded, segue_error, segue_status};
use crate::pointers::{Output, borrow, borrow_mut, free_handle};
use crate::segmenter::segue_segmenter;
use crate::utterance::{AnswerWriter, borrow_utterance, segue_answer, segue_utterance};
use crate::word_id_log::WordIdLog;
use segue::Workspace;

/// One thread's scratch space. It is outside the memory limit, and grows as needed.
pub struct segue_workspace(pub(crate) Workspace, pub(crate) WordIdLog);

/// Creates a workspace for use with this segmenter. Either may be freed first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_workspace_new(
    segmenter: *const segue_segmenter,
    workspace: *mut *mut segue_workspace,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees shared access to `segmenter`, and writable outputs.
    unsafe {
        run_guarded(error, || {
            let (output, segue_segmenter(segmenter, ids)) =
                (Output::new(workspace, "workspace")?, borrow(segmenter, "segmenter")?);
            output.set_handle(segue_workspace(segmenter.workspace()?, ids.clone_empty()))
        })
    }
}

/// Frees the handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_workspace_free(workspace: *mut segue_workspace) {
    // SAFETY: `workspace` is NULL or a live handle, which the host does not use again.
    unsafe { free_handle(workspace) }
}

/// Like segue_segment, but many threads may call it at once on one segmenter, each with its own workspace.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_segment_with(
    segmenter: *const segue_segmenter,
    workspace: *mut segue_workspace,
    utterance: *const segue_utterance,
    answer: *mut segue_answer,
    error: *mut segue_error,
) -> segue_status {
    // SAFETY: the host guarantees exclusive access to `workspace`, shared access to `segmenter`, readable `utterance`,
    // and writable outputs.
    unsafe {
        run_guarded(error, || {
            let segmenter = &borrow(segmenter, "segmenter")?.0;
            let segue_workspace(workspace, ids) = borrow_mut(workspace, "workspace")?;
            let utterance = borrow_utterance(utterance)?;
            AnswerWriter::new(answer, utterance.symbols(), segmenter, ids)?
                .write_answer(segmenter.segment_with(workspace, utterance)?)
        })
    }
}
