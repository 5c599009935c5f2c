//! Workspaces, members and invitations.

use excerpta_harness::{PASSWORD, User, new_email};
use serde_json::json;

use crate::bodies::hold_back;
use crate::concurrency::at_once;
use crate::{SERVER, column};

/// An owner, acting in a workspace that is nobody's own.
fn owner_of_shared_workspace() -> User {
    let user = SERVER.sign_up();
    let workspace = user.post("/v1/workspaces", json!({"name": "读书会"})).ok();
    user.in_workspace(workspace["id"].as_str().unwrap())
}

fn member_path(user: &User) -> String {
    format!("/v1/members/{}", user.id)
}

#[test]
fn a_user_acts_in_their_own_workspace_unless_they_name_another_of_theirs() {
    let user = SERVER.sign_up();
    let second = user.post("/v1/workspaces", json!({"name": "Second"})).ok();
    let there = user.in_workspace(second["id"].as_str().unwrap());
    there.install("reader", &[]);
    there.patch("/v1/workspaces/current", json!({"name": "Renamed"})).ok();

    assert!(user.list("/v1/installations").is_empty());
    assert_eq!(there.list("/v1/installations").len(), 1);
    assert_eq!(
        user.list("/v1/workspaces")[1],
        json!({"id": second["id"], "name": "Renamed", "role": "owner"})
    );

    let answer_for = |id: &str| user.in_workspace(id).get("/v1/me").problem(404, "not_found");
    assert_eq!(answer_for(&SERVER.sign_up().workspace_id), answer_for("no such thing"));
}

#[test]
fn an_invitation_link_lets_one_person_in() {
    let owner = SERVER.sign_up();
    let issued = owner.post("/v1/invitations", json!({"role": "editor"})).ok();
    let invitation = issued["invitation"].as_str().unwrap();
    let link = issued["url"].as_str().unwrap().strip_prefix(&format!("http://{}", SERVER.address)).unwrap();
    assert_eq!(link, format!("/join?invitation={invitation}"));
    assert_eq!(column(&owner.list("/v1/invitations"), "id"), [issued["id"].clone()]);

    let account = || json!({"email": new_email(), "password": PASSWORD, "invitation": invitation});
    let mut statuses = at_once(3, |_| SERVER.client().post("/v1/accounts", account()).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 403, 403]);
    assert_eq!(column(&owner.pages("/v1/members", 1).concat(), "role"), ["owner", "editor"]);
    assert!(owner.list("/v1/invitations").is_empty());
}

#[test]
fn an_invitation_outlives_a_failed_attempt_to_use_it() {
    let (owner, guest) = (SERVER.sign_up(), SERVER.sign_up());
    let invitation = owner.invite("viewer");
    let taken = json!({"email": guest.email, "password": PASSWORD, "invitation": invitation});
    SERVER.client().post("/v1/accounts", taken).problem(409, "email_taken");
    owner.post("/v1/memberships", json!({"invitation": invitation})).problem(409, "already_member");

    let joined = guest.post("/v1/memberships", json!({"invitation": invitation})).ok();
    assert_eq!((&joined["id"], &joined["role"]), (&json!(owner.workspace_id), &json!("viewer")));
}

#[test]
fn a_revoked_expired_or_forged_invitation_is_refused() {
    let (owner, guest) = (SERVER.sign_up(), SERVER.sign_up());
    let [revoked, expired, open] = [(); 3].map(|()| owner.invite("owner"));
    let ids = column(&owner.list("/v1/invitations"), "id");
    owner.delete(&format!("/v1/invitations/{}", ids[0].as_str().unwrap())).ok();
    SERVER
        .sql(&format!("update invitations set expires_at = now() where id = '{}'", ids[1].as_str().unwrap()));
    let forged = format!("{}.{}", open.rsplit_once('.').unwrap().0, revoked.rsplit_once('.').unwrap().1);

    for invitation in [revoked, expired, forged, String::new()] {
        guest.post("/v1/memberships", json!({"invitation": invitation})).problem(403, "invitation_invalid");
    }
}

#[test]
fn what_an_owner_issued_dies_for_good_with_their_role() {
    let founder = SERVER.sign_up();
    let founders_plugin = founder.install("reader", &[]);
    let (demoted, removed) = (founder.add_member("owner"), founder.add_member("owner"));
    let issued = [&demoted, &removed].map(|owner| (owner.new_token("reader"), owner.invite("owner")));

    founder.patch(&member_path(&demoted), json!({"role": "editor"})).ok();
    founder.patch(&member_path(&demoted), json!({"role": "owner"})).ok();
    founder.delete(&member_path(&removed)).ok();

    for (plugin, invitation) in issued {
        plugin.get("/v1/me").problem(401, "token_invalid");
        removed.post("/v1/memberships", json!({"invitation": invitation})).problem(403, "invitation_invalid");
    }
    removed.get("/v1/members").problem(404, "not_found");
    founders_plugin.get("/v1/me").ok();
}

#[test]
fn a_member_may_leave_and_can_still_sign_out() {
    let owner = SERVER.sign_up();
    let viewer = owner.add_member("viewer");
    viewer.delete(&member_path(&viewer)).ok();

    assert_eq!(owner.list("/v1/members").len(), 1);
    viewer.delete("/v1/sessions/current").ok();
}

#[test]
fn nobody_loses_their_own_workspace() {
    let founder = SERVER.sign_up();
    let other_owner = founder.add_member("owner");
    other_owner.delete(&member_path(&founder)).problem(409, "owner_needed");
    founder.patch(&member_path(&founder), json!({"role": "viewer"})).problem(409, "owner_needed");
    assert_eq!(founder.get("/v1/me").ok()["role"], "owner");
}

#[test]
fn a_workspace_keeps_an_owner_when_all_step_down_at_once() {
    let first = owner_of_shared_workspace();
    let owners = [first.add_member("owner"), first.add_member("owner"), first];
    let mut statuses = at_once(3, |index| {
        owners[index].patch(&member_path(&owners[index]), json!({"role": "viewer"})).status
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [204, 204, 409]);
}

#[test]
fn an_owner_who_is_demoted_cannot_finish_a_request_that_they_had_begun() {
    let founder = SERVER.sign_up();
    founder.install("reader", &[]);
    let owner = founder.add_member("owner");
    let header = format!("Excerpta-Workspace: {}", founder.workspace_id);
    let begun = [
        (&*format!("PATCH {}", member_path(&owner)), json!({"role": "owner"})),
        ("PATCH /v1/workspaces/current", json!({"name": "Mine"})),
        ("POST /v1/invitations", json!({"role": "owner"})),
        ("POST /v1/installations", json!({"manifest": {"id": "new", "name": "New", "version": "1.0.0"}})),
        ("PATCH /v1/installations/reader", json!({"enabled": false})),
        ("POST /v1/installations/reader/tokens", json!({"name": "mine"})),
    ]
    .map(|(request, body)| hold_back(request, &owner, &header, &body));

    founder.patch(&member_path(&owner), json!({"role": "viewer"})).ok();
    for answer in begun.map(|finish| finish()) {
        assert!(answer.starts_with("HTTP/1.1 403"), "{answer}");
    }
}
