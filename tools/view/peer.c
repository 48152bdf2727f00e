/* Finds out who is at the other end of a loopback connection, through Linux's sock_diag(7). */
#include "view/viewer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <unistd.h>

bool is_another_users(int connection) {
    struct sockaddr_in own = {0}, peer = {0};
    if (getsockname(connection, (struct sockaddr *)&own, &(socklen_t){sizeof own}) ||
        getpeername(connection, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}))
        return true;
    /* The socket that is sought is the peer's, so its source is the peer. */
    const struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {{.nlmsg_len = sizeof question,
                   .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                   .nlmsg_flags = NLM_F_REQUEST},
                  {.sdiag_family = AF_INET,
                   .sdiag_protocol = IPPROTO_TCP,
                   .idiag_states = ~0U,
                   .id = {.idiag_sport = peer.sin_port,
                          .idiag_dport = own.sin_port,
                          .idiag_src = {peer.sin_addr.s_addr},
                          .idiag_dst = {own.sin_addr.s_addr},
                          .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer;
    const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    const bool known = send(kernel, &question, sizeof question, 0) > 0 &&
                       recv(kernel, &answer, sizeof answer, 0) == sizeof answer &&
                       answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    (void)close(kernel);
    return known && answer.body.idiag_uid != geteuid() && answer.body.idiag_uid != 0;
}
