//! Every operation of the spec, called by every kind of caller.

use std::collections::BTreeSet;

use excerpta_harness::{ASSISTANT, CENTER, Client, Extras, Line, MARK, Operation, Props, User, operations};
use serde_json::{Value, json};

use crate::{MODELS, SERVER, column};

const OK: u16 = 200;
const CALLERS: [&str; 9] = [
    "nobody",
    "a viewer",
    "an editor",
    "a plugin without grants",
    "a disabled plugin",
    "another tenant",
    "another tenant who names the workspace",
    "another tenant's plugin that names the workspace",
    "the owner",
];

/// What each of `CALLERS` gets, when it aims at the owner's things. `OK` is any success. Callers who
/// succeed without a place in the workspace act on their own things, and must neither see nor change
/// the owner's.
#[rustfmt::skip]
const MATRIX: &[(&str, [u16; 9])] = &[
    //                        nobody viewer editor plugin disabled other naming plugin owner
    ("checkLiveness",        [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("checkReadiness",       [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("getSite",              [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("previewInvitation",    [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("createAccount",        [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("signIn",               [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("getMe",                [401,   OK,    OK,    OK,    403,     OK,   404,   404,   OK]),
    ("listSessions",         [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("keepSessionInCookie",  [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("signOut",              [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("revokeSession",        [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("changePassword",       [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("createWorkspace",      [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("listWorkspaces",       [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("renameWorkspace",      [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("deleteWorkspace",      [401,   403,   403,   403,   403,     409,  404,   404,   OK]),
    // With a wrong password, so that the cast stays. A plugin is refused before that.
    ("deleteAccount",        [401,   403,   403,   403,   403,     403,  403,   403,   403]),
    ("getWorkspaceUsage",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listMembers",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("changeMemberRole",     [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("removeMember",         [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("createInvitation",     [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("listInvitations",      [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("revokeInvitation",     [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("acceptInvitation",     [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("installPlugin",        [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("listInstallations",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getInstallation",      [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("updateInstallation",   [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("uninstallPlugin",      [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("createToken",          [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("listTokens",           [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("revokeToken",          [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("getOwnInstallation",   [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listAuditEvents",      [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("getDeviceRequest",     [401,   403,   403,   403,   403,     409,  404,   404,   OK]),
    ("approveDeviceRequest", [401,   403,   403,   403,   403,     409,  404,   404,   OK]),
    // A code belongs to no workspace until it is approved, so the first owner who has it may refuse it.
    ("denyDeviceRequest",    [401,   403,   403,   403,   403,     OK,   404,   404,   404]),
    ("searchCatalog",        [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("getCatalogPlugin",     [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("getPackageContents",   [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("downloadPackage",      [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("publishPackage",       [401,   403,   403,   403,   403,     403,  403,   403,   OK]),
    ("listSubmissions",      [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("getSubmission",        [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("downloadSubmission",   [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("withdrawVersion",      [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("withdrawPlugin",       [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("listReviewQueue",      [401,   403,   403,   403,   403,     403,  403,   403,   403]),
    ("reviewPackage",        [401,   403,   403,   403,   403,     403,  403,   403,   403]),
    ("createPublishingToken", [401,  OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("listPublishingTokens", [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("revokePublishingToken", [401,  404,   404,   403,   403,     404,  404,   403,   OK]),
    ("listStorage",          [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("getStorage",           [401,   403,   403,   404,   403,     403,  404,   404,   403]),
    ("putStorage",           [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("deleteStorage",        [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("registerProvider",     [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("replaceSource",        [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("patchSource",          [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listSources",          [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listItems",            [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("beginReplacement",     [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("stagePage",            [401,   403,   403,   404,   403,     403,  404,   404,   403]),
    ("commitReplacement",    [401,   403,   403,   404,   403,     403,  404,   404,   403]),
    ("listLibrarySources",   [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("searchLibrarySources", [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getLibrarySource",     [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("listSyncs",            [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getSync",              [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("listSyncChanges",      [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("undoSync",             [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("searchExcerpts",       [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("markExcerpt",          [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("listExcerptTags",      [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listChanges",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("streamChanges",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("eraseSource",          [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("erasePluginData",      [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("listErasedSources",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("allowSource",          [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("allowPluginSources",   [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("importFile",           [401,   403,   OK,    403,   403,     OK,   404,   404,   OK]),
    ("exportWorkspace",      [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("exportDeck",           [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("searchNotes",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("searchCards",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getMaterial",          [401,   OK,    OK,    404,   403,     404,  404,   404,   OK]),
    ("listCitations",        [401,   OK,    OK,    404,   403,     404,  404,   404,   OK]),
    ("listActions",          [401,   OK,    OK,    404,   403,     404,  404,   404,   OK]),
    ("runAction",            [401,   403,   OK,    404,   403,     404,  404,   404,   OK]),
    ("createNote",           [401,   403,   OK,    403,   403,     OK,   404,   404,   OK]),
    ("listNotes",            [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getNote",              [401,   OK,    OK,    404,   403,     404,  404,   404,   OK]),
    ("updateNote",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("deleteNote",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("createDeck",           [401,   403,   OK,    403,   403,     OK,   404,   404,   OK]),
    ("listDecks",            [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getDeck",              [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("updateDeck",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("deleteDeck",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("createCard",           [401,   403,   OK,    403,   403,     422,  404,   404,   OK]),
    ("createCards",          [401,   403,   OK,    403,   403,     422,  404,   404,   OK]),
    ("listCards",            [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getCard",              [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("updateCard",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("deleteCard",           [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("listDueCards",         [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("reviewCard",           [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("gradeCard",            [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("listStudyDays",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listReviews",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("undoReview",           [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("getSchedule",          [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("updateSchedule",       [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("listSuspendedCards",   [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getStudySettings",     [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("updateStudySettings",  [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("openCardSession",      [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listCardSessions",    [401,   403,   OK,    OK,    403,     OK,   404,   404,   OK]),
    ("getCardSession",       [401,   403,   OK,    404,   403,     404,  404,   404,   OK]),
    ("draftInCardSession",   [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("saveCardInSession",    [401,   403,   OK,    403,   403,     404,  404,   404,   OK]),
    ("closeCardSession",     [401,   403,   OK,    404,   403,     404,  404,   404,   OK]),
    ("generateCards",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("generateAndSaveCards", [401,   403,   OK,    403,   403,     422,  404,   404,   OK]),
    ("assignModel",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listModels",           [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("unassignModel",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listQuotas",           [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("setQuota",             [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("createConversation",   [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listConversations",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getConversation",      [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("updateConversation",   [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("deleteConversation",   [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("listConversationEvents", [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("streamConversation",   [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("sendMessage",          [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("cancelTurn",           [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("decideCall",           [401,   404,   404,   403,   403,     404,  404,   404,   409]),
    ("listToolGroups",       [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("addToolServer",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("switchToolGroup",      [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("switchTool",           [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("setToolServer",        [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("reconnectToolGroup",   [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("removeToolGroup",      [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("listToolRenderers",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getRendererModule",    [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("putRendererModule",    [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("runTool",              [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("inspectTool",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("installTool",          [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getTool",              [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("removeTool",           [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("createPlaygroundEntry", [401,  OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listPlaygroundEntries", [401,  OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("deletePlaygroundEntry", [401,  404,   404,   403,   403,     404,  404,   404,   OK]),
    ("createClientToken",    [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("listClientTokens",     [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("revokeClientToken",    [401,   404,   404,   403,   403,     404,  404,   404,   OK]),
    ("registerToolGroup",    [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("streamToolCalls",      [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("unregisterToolGroup",  [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("registerToolRenderer", [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("unregisterToolRenderer", [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("answerToolCall",       [401,   403,   403,   404,   403,     403,  404,   404,   403]),
];

/// The people, who last for the whole test.
struct Cast {
    owner: User,
    viewer: User,
    editor: User,
    stranger: User,
    second_stranger: User,
    extras: Extras,
}

/// A new workspace of the owner's, with something of every kind in it.
struct Stage {
    props: Props,
    callers: [Client; 9],
    /// Whether the props may have been changed or deleted.
    is_used: bool,
}

impl Stage {
    fn set(cast: &Cast) -> Self {
        let workspace_id = &cast.owner.post("/v1/workspaces", json!({"name": MARK})).field("id");
        let owner = cast.owner.in_workspace(workspace_id);
        let join = |user: &User, role| {
            user.post("/v1/memberships", json!({"invitation": owner.invite(role)})).ok();
            (*user.in_workspace(workspace_id)).clone()
        };
        let disabled = owner.provider("disabled");
        owner.patch("/v1/installations/disabled", json!({"enabled": false})).ok();

        let callers = [
            SERVER.client(),
            join(&cast.viewer, "viewer"),
            join(&cast.editor, "editor"),
            (*owner.provider("ungranted")).clone(),
            (*disabled).clone(),
            (*cast.stranger).clone(),
            (*cast.second_stranger.in_workspace(workspace_id)).clone(),
            cast.extras.host.new_token(MARK).with_header("Excerpta-Workspace", workspace_id),
            (*owner).clone(),
        ];
        Self { props: Props::new(owner, &cast.extras), callers, is_used: true }
    }

    fn owners_things(&self) -> Vec<Value> {
        let tokens = format!("/v1/installations/{MARK}/tokens");
        let session = format!("/v1/card-sessions/{}", self.props.id("/v1/card-sessions/").unwrap());
        #[rustfmt::skip]
        let lists = [
            "/v1/me", "/v1/sessions", "/v1/members", "/v1/invitations", "/v1/installations", "/v1/notes",
            "/v1/decks", "/v1/cards", "/v1/reviews", "/v1/reviews/settings", "/v1/ai/models", "/v1/ai/quotas", &session,
            &format!("/v1/excerpts?pluginId={MARK}"), "/v1/library/erased-sources", "/v1/packages",
            "/v1/publishing-tokens", "/v1/mcp-tokens", "/v1/playground-entries",
        ];
        let lists = lists.map(|path| self.props.owner.get(path).ok());
        let conversation = self
            .props
            .id("/v1/conversations/")
            .map(|id| self.props.owner.get(&format!("/v1/conversations/{id}")).ok());
        // A token's `lastUsedAt` moves on by itself.
        let tokens = column(&self.props.owner.list(&tokens), "id");
        [
            self.props.plugin.sources(),
            self.props.plugin.items("book"),
            self.props.plugin.list("/v1/storage"),
            tokens,
            lists.into(),
            conversation.into_iter().collect(),
            self.props
                .owner
                .list("/v1/tool-groups")
                .into_iter()
                .filter(|it| it["pluginId"] != "ungranted")
                .collect(),
        ]
        .concat()
    }

    fn check(&mut self, cast: &Cast, operation: &Operation, expected: [u16; 9]) {
        const EDITOR: usize = 2;
        const OWNER: usize = 8;
        let editor_may_write = operation.spec["security"][0]["userToken"] == json!(["editor"]);
        if self.is_used {
            self.props.stock();
            if CENTER.contains(&operation.tag()) {
                self.props.stock_center(&SERVER, "ungranted");
            }
            if ASSISTANT.contains(&operation.tag()) {
                self.props.stock_assistant();
            }
        }
        if ["Generation", "Card sessions", "Models"].contains(&operation.tag()) {
            for member in [1, EDITOR, 5, OWNER] {
                cast.extras.model.clone().assign_to(&self.callers[member]);
            }
        }
        let before = self.owners_things();
        let (bystanders, writers): (Vec<_>, Vec<_>) = (0..CALLERS.len())
            .partition(|caller| *caller != OWNER && !(*caller == EDITOR && editor_may_write));
        for caller in bystanders {
            self.call(operation, caller, expected[caller]);
        }
        assert_eq!(self.owners_things(), before, "{} changed what is the owner's", operation.id);
        for caller in writers {
            self.call(operation, caller, expected[caller]);
            self.is_used = operation.method != "GET";
            if caller == EDITOR && self.is_used {
                self.props.stock();
            }
        }
    }

    fn call(&self, operation: &Operation, caller: usize, expected: u16) {
        let (name, reply) = (CALLERS[caller], self.props.aim(operation).send_as(&self.callers[caller]));
        let text = String::from_utf8_lossy(&reply.body);
        let context = format!("{} as {name}", operation.id);
        assert_eq!(if reply.status < 300 { OK } else { reply.status }, expected, "{context}: {}", text);
        assert!(
            operation.spec["responses"].get(reply.status.to_string()).is_some(),
            "{context} is not in the spec"
        );
        let may_see = ["a viewer", "an editor", "the owner"].contains(&name)
            || (name, &*operation.id) == ("a plugin without grants", "getMe");
        assert!(may_see || !text.contains(MARK), "{context} saw {}", text);
    }
}

impl Cast {
    fn new() -> Self {
        let [owner, viewer, editor, member, stranger, second_stranger, host] =
            [(); 7].map(|()| SERVER.sign_up());
        host.provider(MARK);
        let extras = Extras { member, host, model: MODELS.script([Line::says_a_card()]) };
        Self { owner, viewer, editor, stranger, second_stranger, extras }
    }
}

#[test]
fn every_operation_has_a_row() {
    let rows: BTreeSet<&str> = MATRIX.iter().map(|(id, _)| *id).collect();
    assert_eq!(operations().iter().map(|operation| &*operation.id).collect::<BTreeSet<_>>(), rows);
}

/// Checks the rows of these tags. `stage_lasts` unless a call may end a membership, an installation
/// or a source.
fn check_rows(is_chosen: impl Fn(&str) -> bool, stage_lasts: bool) {
    let (operations, mut cast) = (operations(), Cast::new());
    let mut stage = None;
    for (id, expected) in MATRIX {
        let operation = operations.iter().find(|operation| operation.id == *id).unwrap();
        if !is_chosen(operation.tag()) {
            continue;
        }
        stage.get_or_insert_with(|| Stage::set(&cast)).check(&cast, operation, *expected);
        stage.take_if(|_| !stage_lasts && operation.method != "GET");
        if cast.owner.get("/v1/me").status == 401 {
            cast = Cast::new();
        }
    }
}

const MANAGEMENT: [&str; 4] = ["Accounts", "Workspaces", "Installations", "Erasing"];
const STUDY: [&str; 3] = ["Flashcards", "Review", "Generation"];

#[test]
fn each_caller_gets_what_its_row_says_in_management() {
    check_rows(|tag| MANAGEMENT.contains(&tag), false);
}

#[test]
fn each_caller_gets_what_its_row_says_in_study() {
    check_rows(|tag| STUDY.contains(&tag), true);
}

#[test]
fn each_caller_gets_what_its_row_says_in_the_center() {
    check_rows(|tag| CENTER.contains(&tag), true);
}

#[test]
fn each_caller_gets_what_its_row_says_in_the_assistant() {
    check_rows(|tag| ASSISTANT.contains(&tag), true);
}

#[test]
fn each_caller_gets_what_its_row_says_elsewhere() {
    check_rows(|tag| ![&MANAGEMENT[..], &STUDY, &CENTER, &ASSISTANT].concat().contains(&tag), true);
}

#[test]
fn an_mcp_clients_token_can_do_nothing_else() {
    let client = SERVER.administrator().mcp_client(true);
    for operation in operations().iter().filter(|it| it.spec["security"] != json!([])) {
        client
            .call(&operation.method, &operation.path.replace(['{', '}'], ""))
            .send()
            .problem(403, "permission_denied");
    }
    assert_eq!(client.readwise().get("/auth").status, 403);
}

#[test]
fn each_caller_has_the_tools_that_its_row_says_at_mcp() {
    let owner = SERVER.sign_up();
    let [plain, granted, disabled] = [
        ("plain", &[][..]),
        ("granted", &["materials:read", "flashcards:read", "flashcards:write"]),
        ("off", &[]),
    ]
    .map(|(id, permissions)| owner.install(id, permissions));
    let _calls = [plain.offer_tools("plain", &["tool"]), disabled.offer_tools("off", &["tool"])];
    owner.patch("/v1/installations/off", json!({"enabled": false})).ok();
    let server = json!({"url": MODELS.tool_server_url(), "headers": {"Authorization": excerpta_harness::TOOL_SERVER_KEY}});
    owner.post("/v1/tool-groups", json!({"name": "own", "server": server})).ok();
    let [viewer, editor] = ["viewer", "editor"].map(|role| owner.add_member(role));
    let viewers_client = viewer.mcp_client(true);

    let calls = [
        "read_material",
        "search_excerpts",
        "list_sources",
        "list_decks",
        "create_card",
        "run_action",
        "plain__tool",
        "own__echo",
        "off__tool",
    ];
    #[rustfmt::skip]
    let rows: [(&str, &Client, [u8; 9]); 9] = [
        ("the owner",          &owner,                   [1, 1, 1, 1, 1, 1, 1, 1, 0]),
        ("their client",       &owner.mcp_client(false), [1, 1, 1, 1, 0, 0, 0, 0, 0]),
        ("one that may write", &owner.mcp_client(true),  [1, 1, 1, 1, 1, 1, 1, 1, 0]),
        ("an editor",          &editor,                  [1, 1, 1, 1, 1, 1, 1, 0, 0]),
        ("a viewer",           &viewer,                  [1, 1, 1, 1, 0, 0, 0, 0, 0]),
        ("a viewer's client",  &viewers_client,          [1, 1, 1, 1, 0, 0, 0, 0, 0]),
        ("a plugin",           &plain,                   [1, 0, 0, 0, 0, 1, 1, 0, 0]),
        ("one with grants",    &granted,                 [1, 1, 0, 1, 1, 1, 0, 0, 0]),
        ("another tenant",     &SERVER.sign_up(),        [1, 1, 1, 1, 1, 1, 0, 0, 0]),
    ];
    for (name, caller, expected) in rows {
        let listed = caller.tool_names();
        assert_eq!(calls.map(|tool| u8::from(listed.contains(&tool.into()))), expected, "{name} lists");
        // The arguments fit no tool, so none runs.
        assert_eq!(
            calls.map(|tool| u8::from(caller.call_tool(tool, json!({"text": 1})).is_some())),
            expected,
            "{name} calls"
        );
    }
    let stranger = SERVER.sign_up().in_workspace(&owner.workspace_id);
    let refused = [&SERVER.client(), &disabled, &stranger]
        .map(|caller: &Client| caller.mcp("tools/list", json!({})).status);
    assert_eq!(refused, [401, 403, 404]);
}

#[test]
fn a_publishing_token_can_do_nothing_else() {
    let author = SERVER.administrator();
    let workflow =
        author.with_token(&author.post("/v1/publishing-tokens", json!({"name": "release"})).field("token"));
    for operation in
        operations().iter().filter(|it| it.id != "publishPackage" && it.spec["security"] != json!([]))
    {
        workflow
            .call(&operation.method, &operation.path.replace(['{', '}'], ""))
            .send()
            .problem(403, "permission_denied");
    }
}

/// Readwise's routes are in no spec. The callers are nobody, the owner, a disabled plugin, another plugin, one with
/// `materials:read`, another tenant's with it, and the plugin that wrote the highlight.
#[rustfmt::skip]
const READWISE_MATRIX: &[(&str, &str, [u16; 7])] = &[
    ("GET",    "/auth/",                       [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/highlights/",                 [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/books/",                      [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/export/",                     [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/highlights/?book_id={book}",  [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/export/?ids={book}",          [401, 403, 403, OK,  OK,  OK,  OK]),
    ("GET",    "/books/{book}/",               [401, 403, 403, 404, OK,  404, OK]),
    ("GET",    "/highlights/{id}/",            [401, 403, 403, 404, OK,  404, OK]),
    ("GET",    "/highlights/{id}/tags/",       [401, 403, 403, 404, OK,  404, OK]),
    ("GET",    "/highlights/{id}/tags/{tag}/", [401, 403, 403, 404, OK,  404, OK]),
    ("POST",   "/highlights/",                 [401, 403, 403, OK,  OK,  OK,  OK]),
    ("PATCH",  "/highlights/{id}/",            [401, 403, 403, 404, 403, 404, OK]),
    ("POST",   "/highlights/{id}/tags/",       [401, 403, 403, 404, 403, 404, OK]),
    ("PATCH",  "/highlights/{id}/tags/{tag}/", [401, 403, 403, 404, 403, 404, OK]),
    ("DELETE", "/highlights/{id}/tags/{tag}/", [401, 403, 403, 404, 403, 404, OK]),
    ("DELETE", "/highlights/{id}/",            [401, 403, 403, 404, 403, 404, OK]),
];

#[test]
fn each_caller_gets_what_its_row_says_in_the_readwise_api() {
    const READER: usize = 4;
    const WRITER: usize = 6;
    let owner = SERVER.sign_up();
    let callers = [
        SERVER.client().readwise(),
        owner.readwise(),
        owner.install("disabled", &[]).readwise(),
        owner.install("ungranted", &[]).readwise(),
        owner.install("granted", &["materials:read"]).readwise(),
        SERVER.sign_up().install("writer", &["materials:read"]).readwise(),
        owner.install("writer", &[]).readwise(),
    ];
    owner.patch("/v1/installations/disabled", json!({"enabled": false})).ok();
    let (writer, link) = (&callers[WRITER], "https://example.com/1");
    let body = json!({"highlights": [{"text": "Other words", "highlight_url": link}], "note": "Other", "name": "other"});
    for (method, route, expected) in READWISE_MATRIX {
        let highlight = json!({"text": MARK, "title": MARK, "highlight_url": link});
        let book = &writer.post("/highlights/", json!({"highlights": [highlight]})).ok()[0];
        let id = book["modified_highlights"][0].to_string();
        let tag = writer.post(&format!("/highlights/{id}/tags/"), json!({"name": MARK})).ok();
        let path = route.replace("{book}", &book["id"].to_string()).replace("{tag}", &tag["id"].to_string());
        let before = writer.get("/export/").ok();
        for (number, caller) in callers.iter().enumerate() {
            assert_eq!(writer.get("/export/").ok(), before, "{method} {route} changed what is the writer's");
            let reply = caller.call(method, &path.replace("{id}", &id)).json(&body);
            let context = format!("{method} {route} as caller {number}: {}", reply.text());
            assert_eq!(if reply.status < 300 { OK } else { reply.status }, expected[number], "{context}");
            assert!([READER, WRITER].contains(&number) || !reply.text().contains(MARK), "{context}");
        }
    }
}
