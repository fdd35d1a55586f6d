//! Tests of the built command and of its readers. They are one program, so that they link once.

mod baselines;
mod document_invariants;
mod documents;
mod eval;
mod experiment;
mod explain;
mod formats;
mod hostile;
mod identities;
mod morph;
mod prep;
mod readers;
mod segment;
mod snapshots;
mod streams;
mod suggest;
mod symbols;
mod word_lists;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

/// A directory in which the command runs.
struct Sandbox(tempfile::TempDir);

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are separated by spaces, and `␣` is a space within one.
    fn spawn(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_segue"));
        command.current_dir(self.0.path()).args(arguments.split(' ').map(|argument| argument.replace('␣', " ")));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.spawn(arguments);
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        // The command may rightly stop before it has read everything.
        std::thread::spawn(move || stdin.write_all(&input));
        child.wait_with_output().unwrap()
    }

    /// The standard output and standard error of a run that must succeed.
    #[track_caller]
    fn run_with_notes(&self, arguments: &str, input: impl AsRef<[u8]>) -> (String, String) {
        let output = self.run(arguments, input);
        let notes = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{arguments}: {notes}");
        (String::from_utf8(output.stdout).unwrap(), notes)
    }

    /// The output of a run that must succeed, with no message except the names of its pauses.
    #[track_caller]
    fn run_ok(&self, arguments: &str, input: impl AsRef<[u8]>) -> String {
        let (output, notes) = self.run_with_notes(arguments, input);
        assert!(notes.lines().all(|note| note.starts_with("segue: taken as pauses")), "{arguments}: {notes}");
        output
    }

    /// The output of a run that must fail with a message that has `cause` in it.
    #[track_caller]
    fn run_failing(&self, arguments: &str, input: impl AsRef<[u8]>, cause: &str) -> String {
        let output = self.run(arguments, input);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)) && message.contains(cause), "{arguments}: {message}");
        String::from_utf8(output.stdout).unwrap()
    }
}

fn get_shared_path(path: &str) -> PathBuf {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    std::env::var_os("SEGUE_SHARED").map_or_else(beside, PathBuf::from).join(path)
}

/// The first lines of the sample corpus, as phones.
fn read_sample(lines: usize) -> String {
    include_str!("../../../examples/sample/phones.txt").split_inclusive('\n').take(lines).collect()
}

/// Sends a line to a running command, and waits for its answer while the pipe stays open.
fn exchange_line(child: &mut Child, line: &str) -> String {
    child.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    let (mut stdout, (sender, answer)) = (child.stdout.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let mut line = String::new();
        std::io::BufRead::read_line(&mut std::io::BufReader::new(&mut stdout), &mut line).unwrap();
        sender.send((line, stdout))
    });
    // Only so that a command that never answers fails the test.
    let (line, stdout) = answer.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    child.stdout = Some(stdout);
    line
}

fn parse_json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
