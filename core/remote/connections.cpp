#include "core/remote/connections.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/remote/ssh/ssh_service.h"

namespace tdscope {
namespace {

bool existsHere(const std::string& path) {
  try {
    return fileStatus(path).has_value();
  } catch (const Error&) {
    return false;  // too long a name, say, or a working folder that cannot be searched
  }
}

}  // namespace

ServicePtr Connections::connect(const Remote& remote, const Job& job) {
  std::unique_lock lock(m_mutex);
  auto found = std::ranges::find(m_links, remote, [](const auto& link) { return link->remote; });
  if (found == m_links.end()) {
    found = m_links.insert(found, std::make_shared<Link>());
    (*found)->remote = remote;
  }
  const std::shared_ptr<Link> link = *found;
  lock.unlock();

  // One login at a time, so that two datasets of a host ask for one password.
  std::unique_lock turn(link->loggingIn, std::defer_lock);
  while (!turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(50))) job.checkpoint();
  lock.lock();
  ServicePtr service = link->service;
  lock.unlock();
  if (service && service->isConnected()) return service;

  const ServicePtr fresh = logIn(remote, m_help, job);
  lock.lock();
  link->service = fresh;
  lock.unlock();
  return fresh;
}

Place Connections::locate(const std::string& text, const Route& route, const Job& job, const std::string& folder) {
  const std::string here = folder.empty() || text.empty() || text.starts_with('/') ? text : folder + "/" + text;
  const bool mayBeAddress = text.find(':') != std::string::npos && !existsHere(here);
  const std::optional<Address> address = mayBeAddress ? parseAddress(text) : std::nullopt;
  if (!address) return {m_local, here};
  try {
    return {connect({address->host, route}, job), address->path};
  } catch (const Error& error) {
    if (address->isUnmistakable) throw;
    throw Error(error.kind(), std::string("does not exist on this machine, and ") + error.what(), text);
  }
}

void Connections::closeUnused() {
  std::vector<std::shared_ptr<Link>> closing;  // before the lock, so that they log out after it
  const std::lock_guard lock(m_mutex);
  for (std::shared_ptr<Link>& link : m_links) {
    if (link.use_count() == 1 && link->service.use_count() <= 1) closing.push_back(std::move(link));
  }
  std::erase(m_links, nullptr);
}

std::string destinationOn(const Service& service, const std::string& text) {
  const Remote* remote = service.remote();
  const std::optional<Address> address = parseAddress(text);
  if (address && remote != nullptr && address->host == remote->host) return address->path;
  if (address && address->isUnmistakable) {
    throw Error(
        ErrorKind::Argument,
        "a copy is made where its source is, which is " + (remote != nullptr ? remote->host.label() : "this machine"),
        text);
  }
  return remote != nullptr && !text.empty() ? withinRemoteHome(text) : text;
}

std::string deviceOn(const Service& service, const std::string& device) {
  const std::size_t colon = std::min(device.find(':'), device.size());
  const std::string family = lowerCased(device.substr(0, colon));
  return family + (family == "disk" && colon < device.size() ? ":" + destinationOn(service, device.substr(colon + 1))
                                                             : device.substr(colon));
}

}  // namespace tdscope
