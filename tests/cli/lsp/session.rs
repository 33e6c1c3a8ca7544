//! The lifecycle, cancellation, and messages that break the protocol.

use std::io::Write;

use lsp_server::{ErrorCode, Message, Request, RequestId};
use serde_json::{Value, json};

use super::editor::{Editor, span};
use crate::support::{DOT, Sandbox, command_in, fixtures};

fn exit_status(mut editor: Editor) -> i32 {
    editor.server.notify("exit", Value::Null);
    editor.server.process.wait().unwrap().code().unwrap()
}

/// A request for fixes that has to wait, as its file takes long to check.
fn slow_request(editor: &mut Editor) -> RequestId {
    let functions: String = (0..20_000).map(|index| DOT.replace("dot(", &format!("dot{index}("))).collect();
    editor.open("k.cl", &functions);
    editor.server.ask("textDocument/codeAction", editor.fix_request("k.cl", 0))
}

#[test]
fn requests_are_refused_before_initialize_and_after_shutdown() {
    let mut editor = Editor::launch(&[]);
    assert_eq!(editor.request("shutdown", Value::Null), Err(ErrorCode::ServerNotInitialized as i32));
    editor.server.initialize(json!({}));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(ErrorCode::InvalidRequest as i32));
    assert_eq!(exit_status(editor), 0);
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    assert_eq!(exit_status(Editor::with(&[])), 1);
}

#[test]
fn the_server_ends_with_its_input() {
    assert_eq!(Sandbox::with(&[]).run("lsp --stdio").status, 1);
}

#[test]
fn a_waiting_request_can_be_cancelled() {
    let mut editor = Editor::with(&[]);
    let id = slow_request(&mut editor);
    editor.server.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.server.answer(&id).unwrap_err().code, ErrorCode::RequestCanceled as i32);
}

#[test]
fn fixes_are_never_given_for_text_that_has_changed() {
    let mut editor = Editor::with(&[]);
    let id = slow_request(&mut editor);
    editor.edit("k.cl", Value::Null, "");
    assert_eq!(editor.server.answer(&id).unwrap_err().code, ErrorCode::ContentModified as i32);
}

#[test]
fn malformed_messages_do_not_stop_the_server() {
    let mut editor = Editor::with(&[]);
    editor.server.input.write_all(b"Content-Length: 9\r\n\r\n{not json").unwrap();
    editor.server.input.write_all(b"Content-Length: 2\r\n\r\n\xff\xfe").unwrap();
    editor.server.notify("textDocument/didOpen", json!({"textDocument": 7}));
    editor.server.notify("$/cancelRequest", json!({"id": 12345}));
    editor.edit("never opened.cl", span(0, 0, 0), "x");
    assert_eq!(editor.request("textDocument/hover", json!([1])), Err(ErrorCode::InvalidParams as i32));
    assert_eq!(editor.request("textDocument/unheardOf", json!({})), Err(ErrorCode::MethodNotFound as i32));
    assert_eq!(
        editor.request("textDocument/codeAction", editor.fix_request("never opened.cl", 0)),
        Ok(json!([]))
    );

    editor.open("k.cl", DOT);
    editor.edit("k.cl", span(0, 9, 3), "");
    editor.edit("k.cl", span(u32::MAX >> 1, 0, u32::MAX >> 1), "// end");
    editor.diagnostics("k.cl", 1);
}

#[test]
fn the_server_ends_quietly_when_the_editor_stops_reading() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut server = command_in(&fixtures(), "lsp").stdout(writer).spawn().unwrap();
    let request = Request::new(1.into(), "initialize".into(), json!({}));
    Message::from(request).write(server.stdin.as_mut().unwrap()).unwrap();
    let output = server.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}
